import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.feedback import texts as shown
from kesheng.feedback.comments import withdraw
from kesheng.feedback.intake import Submission
from kesheng.feedback.joining import Visitor
from kesheng.opinion.comment import Comment
from kesheng.opinion.grade import Summary, summarize
from tests import scripted_readings as said
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    close_lesson,
    confirm,
    open_lesson,
    read_receipt,
    read_score,
    read_texts,
    say,
    submit,
)

texts = st.sampled_from(
    said.texts(said.PRAISE, said.WISH, said.TOO_FAST, said.LATE, said.COLD_ROOM, said.EXAM_SCOPE)
)
steps = st.tuples(st.sampled_from(["send"] * 4 + ["correct", "withdraw"]), st.integers(0, 7), texts)


def test_the_running_tally_is_what_a_recount_gives_even_after_closing(database, monkeypatch):
    said.dictate(monkeypatch)

    @settings(max_examples=15, suppress_health_check=[HealthCheck.too_slow])
    @given(st.lists(steps, min_size=15, max_size=30))
    def after_any(lesson_steps):
        lesson, phones = open_lesson(database), {}
        group = [("send", 10 + number, said.PRAISE.text) for number in range(3)]
        for action, phone, text in lesson_steps + group:
            own = phones.setdefault(phone, [])
            if action == "send":
                own.append(submit(database, lesson.id, Submission(text, Visitor(str(phone)))))
            elif own and action == "correct":
                confirm(database, own[0], text)
            elif own:
                withdraw(database, own.pop(0))
        close_lesson(database, lesson.id)
        for own in list(phones.values())[: -len(group) : 2]:
            if own:
                withdraw(database, own.pop())
        comments = ([read_receipt(database, r).comment for r in own] for own in phones.values())

        assert Summary(**dict(read_score(database, lesson.id))) == summarize(comments)

    after_any()


def test_a_comment_in_a_full_lesson_reads_no_more_rows_than_in_an_empty_one(
    database, lesson, monkeypatch
):
    said.dictate(monkeypatch)
    parsed, parse = [], Comment.model_validate
    monkeypatch.setattr(Comment, "model_validate", lambda row: parsed.append(row) or parse(row))

    def parsed_for(count):
        parsed.clear()
        say(database, lesson, *[said.PRAISE.text] * count)
        return len(parsed)

    _, early, _, late = map(parsed_for, (6, 6, 60, 6))

    assert early == late > 0


@pytest.mark.parametrize("start", ["讲得太快", "讲得太快13812345678", "讲得太快" + "真的很快" * 30])
def test_a_quote_goes_with_the_last_comment_that_holds_it(database, lesson, monkeypatch, start):
    def quotes():
        return [each for point in read_texts(*asked).digest.problems for each in point.quotes]

    said.dictate(monkeypatch, said.reading(start, "complaint", topic="too_fast"))
    first, second, *_ = say(database, lesson, start, start, *[said.PRAISE.text] * 3)
    close_lesson(database, lesson.id)
    asked = database, COMMAND_LINE, lesson.id
    (quote,) = quotes()

    withdraw(database, first)
    assert quotes() == [quote]
    withdraw(database, second)
    assert quotes() == []


@on_both_back_ends
def test_a_withdrawal_while_a_digest_is_made_is_not_quoted_again(database, lesson, monkeypatch):
    said.dictate(monkeypatch)
    *_, receipt = say(database, lesson, *[said.PRAISE.text] * 3, said.TOO_FAST.text)
    close_lesson(database, lesson.id)
    digest_of = shown.digest_of

    def withdrawn_meanwhile(*arguments):
        monkeypatch.setattr(shown, "digest_of", digest_of)
        made = digest_of(*arguments)
        withdraw(database, receipt)
        return made

    monkeypatch.setattr(shown, "digest_of", withdrawn_meanwhile)
    read_texts(database, COMMAND_LINE, lesson.id)

    digest = read_texts(database, COMMAND_LINE, lesson.id).digest.model_dump_json()
    assert (said.PRAISE.text in digest, said.TOO_FAST.text in digest) == (True, False)
