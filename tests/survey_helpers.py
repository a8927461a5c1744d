"""A questionnaire that is open today."""

from kesheng.settings import Settings
from kesheng.surveys import drafts, opening, progress


def open_survey(database, officer, *course_ids, settings=None, with_tickets=False):
    """It has four items, a grade and one open question. Return each course's poll."""
    survey_id = drafts.create(database, officer, "midterm")
    selection = opening.Selection(course_ids=course_ids, with_tickets=with_tickets)
    days = opening.Days(opening.today(), opening.today() + opening.DAY)
    opening.open_survey(database, settings or Settings(), officer, survey_id, selection, days)
    return [progress.open_polls(database, [each])[0] for each in course_ids]


def answers(rating=0, text="", **more):
    return {"ratings": [rating] * 4, "overall": rating, "texts": [text], **more}


class Respondent:
    """A phone that has opened a poll's page, and calls what that page's script would."""

    def __init__(self, app, poll_id, ticket=""):
        self.client, self.path = app.test_client(), f"/q/{poll_id}?ticket={ticket}"
        self.page()

    def page(self):
        return self.client.page(self.path)

    def send(self, answers, revision=0):
        body = {"revision": revision, "answers": answers}
        return self.client.put(f"/api/v1{self.path}", json=body)

    def withdraw(self):
        return self.client.delete(f"/api/v1{self.path}")
