import pytest
from bs4 import BeautifulSoup
from flask.testing import FlaskClient

from tests.service_helpers import app_of, sign_in_path, work_off
from tests.web.classroom import Course


class Browser(FlaskClient):
    def page(self, path, **options):
        response = self.get(path, **options)
        assert response.status_code == 200
        return BeautifulSoup(response.text, "html.parser")

    def csrf_token(self):
        return self.page("/sign-in").select_one("[name=csrf_token]")["value"]

    def submit(self, path, **fields):
        """Post a form as a browser does: with its CSRF token, and from one of our pages."""
        headers = {"Referer": "http://localhost/sign-in"}
        return self.post(path, data=fields | {"csrf_token": self.csrf_token()}, headers=headers)

    def await_task(self, database, started):
        """Return where the page of the task that a form started leads, once the task has ended."""
        assert self.page(started.location).select_one("[data-stage=pending] progress")
        work_off(database)
        return self.get(started.location).location or started.location

    def notices(self):
        return " ".join(each.text for each in self.page("/sign-in").select("[role=alert]"))


@pytest.fixture
def app(database):
    app = app_of(database)
    app.test_client_class = Browser
    return app


@pytest.fixture
def browser_of(app, database):
    def browser_of(staff):
        browser = app.test_client()
        browser.get(sign_in_path(database, staff))
        return browser

    return browser_of


@pytest.fixture
def course(app, database, browser_of):
    return Course(app, database, browser_of)
