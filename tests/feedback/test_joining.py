from contextlib import suppress
from functools import partial

import pytest

from kesheng.accounts.throttle import Throttle
from kesheng.errors import Forbidden, NotFound, Throttled
from kesheng.feedback import codes, joining
from kesheng.feedback.intake import Submission
from kesheng.feedback.joining import Visitor
from tests.service_helpers import PRAISE, close_lesson, open_lesson, submit

CAMPUS_ADDRESS = "192.0.2.1"


@pytest.fixture
def join(database):
    return partial(joining.join, database, Throttle(database))


def guess(join, times=30):
    for number in range(times):
        with suppress(NotFound):
            join(f"WRONG{number}", CAMPUS_ADDRESS)


def test_a_join_code_works_as_people_type_it(join, lesson):
    code = lesson.join_code
    full_width = "".join(chr(ord(letter) + 0xFEE0) for letter in code)

    for typed in (code.lower(), f" {code[:4]}-{code[4:]} ", full_width):
        assert join(typed, CAMPUS_ADDRESS).id == lesson.id


def test_a_guesser_is_stopped_and_learns_nothing_from_a_lucky_guess(join, lesson):
    guess(join)

    for code in ("WRONG", lesson.join_code):
        with pytest.raises(Throttled):
            join(code, CAMPUS_ADDRESS, scan_key="wrong")
    assert join(lesson.join_code, "192.0.2.2")


def test_a_class_that_shares_the_guessers_address_gets_in(database, join, lesson):
    later = open_lesson(database)
    join(lesson.join_code, CAMPUS_ADDRESS)
    guess(join)

    assert all(join(lesson.join_code, CAMPUS_ADDRESS) for _ in range(300))
    assert join(later.join_code, CAMPUS_ADDRESS, codes.scan_key(later))
    assert join(later.join_code, CAMPUS_ADDRESS)


def test_shared_devices_speak_for_many_and_a_phone_for_one(database, lesson, send):
    for _ in range(4):
        send(PRAISE, Visitor(phone="a phone"))
        send(PRAISE, Visitor(phone="the tablet", kiosk_key=codes.kiosk_key(lesson)))
        send(PRAISE, Visitor(is_recorder=True))

    assert close_lesson(database, lesson.id).opinions == 9


def test_with_tickets_each_ticket_is_one_vote_and_nothing_else_is(database):
    lesson, other = (open_lesson(database, class_size=3, with_tickets=True) for _ in range(2))
    tickets = codes.tickets(lesson)

    for number, ticket in enumerate([*tickets, tickets[0].lower()]):
        submit(database, lesson.id, Submission(PRAISE, Visitor(str(number), ticket=ticket)))
    for claim in (
        {},
        {"ticket": codes.tickets(other)[0]},
        {"kiosk_key": codes.kiosk_key(other)},
        {"kiosk_key": codes.scan_key(lesson)},
    ):
        with pytest.raises(Forbidden):
            submit(database, lesson.id, Submission(PRAISE, Visitor(**claim)))

    score = close_lesson(database, lesson.id)
    assert (score.count, score.opinions) == (4, 3)
