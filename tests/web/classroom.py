"""A course whose students, teacher and handlers act only through the pages and the API."""

from bs4 import BeautifulSoup

from kesheng.courses.catalogue import course_named
from tests.service_helpers import add_staff


class Phone:
    """It scans a code as a browser does, and posts where that page says."""

    def __init__(self, app, path=None, address="127.0.0.1"):
        self.client = app.test_client()
        self.client.environ_base["REMOTE_ADDR"] = address
        if path:
            self.scan(path)

    def scan(self, path):
        reply = self.client.get(path, follow_redirects=True)
        composer = BeautifulSoup(reply.text, "html.parser").find(id="composer")
        self.submit_url = composer and composer["data-submit-url"]
        return self

    def post(self, text, **fields):
        return self.client.post(self.submit_url, json={"text": text, **fields})

    def say(self, text, **fields):
        reply = self.post(text, **fields)
        assert reply.status_code == 202, reply.json
        return Receipt(self.client, reply.json["receipt"])


class Receipt:
    def __init__(self, client, secret):
        self._client, self._path = client, f"/api/v1/receipts/{secret}"

    def __getitem__(self, field):
        return self._client.get(self._path).json[field]

    def change(self, **fields):
        return self._client.patch(self._path, json=fields)

    def answer(self, **fields):
        return self._client.post(f"{self._path}/messages", json=fields)

    def withdraw(self):
        assert self._client.delete(self._path).status_code == 204


class Course:
    def __init__(self, app, database, browser_of, teacher="wang", class_size=None):
        self.app, self.staff = app, add_staff(database, teacher, department="理学院")
        self.teacher = browser_of(self.staff)
        self.path = f"/courses/{course_named(database, self.staff, '高等数学', class_size)}"

    def open_lesson(self, **fields):
        started = self.teacher.submit(f"{self.path}/lessons", **fields)
        return Lesson(self, started.location.rpartition("/")[0])

    def comments(self):
        return comments_on(self.teacher.page(self.path))


class Lesson:
    def __init__(self, course, path):
        self.course, self.path, self.teacher = course, path, course.teacher
        self.code = self.on_screen()[:8]
        self.api = f"/api/v1/join/{self.code}/comments"

    def on_screen(self):
        shown = self.teacher.page(f"{self.path}/projector").select_one("#join-code")
        return shown.text.replace(" ", "")

    def phone(self, **options):
        return Phone(self.course.app, f"/j/{self.code}", **options)

    def say(self, *texts):
        """Each comes from another phone."""
        return [self.phone().say(text) for text in texts]

    def ask(self, text, kind="open", **fields):
        reply = self.call("POST", "/questions", text=text, kind=kind, **fields)
        assert reply.status_code == 201, reply.json
        return reply.json["id"]

    def answer(self, question, *texts):
        """Each comes from another phone."""
        return [self.phone().say(text, question=question) for text in texts]

    def results(self, question):
        listed = self.teacher.get(f"/api/v1{self.path}/questions").json["questions"]
        return next(each for each in listed if each["id"] == question)

    def script(self, text, **options):
        return self.course.app.test_client().post(self.api, json={"text": text}, **options)

    def close(self):
        self.teacher.submit(f"{self.path}/close")
        return self.score()

    def reopen(self):
        return self.call("POST", "/reopen")

    def call(self, method, suffix="", browser=None, **fields):
        browser = browser or self.teacher
        headers = {"X-CSRFToken": browser.csrf_token()}
        path = f"/api/v1{self.path}{suffix}"
        return browser.open(path, method=method, json=fields, headers=headers)

    def score(self):
        return self.teacher.get(f"/api/v1{self.path}/score").json

    def comments(self):
        return comments_on(self.teacher.page(self.path))


def comments_on(page):
    for tag in page.select(".comments .tag"):
        tag.decompose()
    return sorted(each.text.strip() for each in page.select(".comments li > p"))
