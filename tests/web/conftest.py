import pytest
from bs4 import BeautifulSoup
from flask.testing import FlaskClient

from kesheng.web.app import create_app
from tests.classroom_helpers import sign_in_path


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

    def notices(self):
        return " ".join(each.text for each in self.page("/sign-in").select("[role=alert]"))


@pytest.fixture
def app(campus):
    app = create_app(campus)
    app.test_client_class = Browser
    return app


@pytest.fixture
def browser_of(app, campus):
    def browser_of(staff):
        browser = app.test_client()
        browser.get(sign_in_path(campus, staff))
        return browser

    return browser_of
