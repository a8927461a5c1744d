"""The cookies by which a phone or a kiosk is known again."""

import secrets
from dataclasses import replace
from datetime import timedelta

from flask import after_this_request, request, url_for
from werkzeug import Response

from kesheng.feedback import codes, joining, one_vote
from kesheng.feedback.closing import REOPENS_FOR
from kesheng.feedback.intake import LATEST_DELIVERY, Submission
from kesheng.feedback.joining import Visitor
from kesheng.store.schema import LessonRow, utc_now
from kesheng.web.context import address, database, has_recorder_token, throttle

PHONE_COOKIE = "kesheng_respondent"
PASS_COOKIE = "kesheng_pass"
RECEIPT_COOKIE = "kesheng_receipt"
BALLOT_COOKIE = "kesheng_ballot"
KIOSK_COOKIE = "kesheng_kiosk"
ADMITTED_FOR = LATEST_DELIVERY + timedelta(days=1)
TERM = timedelta(days=180)  # over which the pool must tell one student from many


def lesson_at(join_code: str) -> LessonRow:
    return joining.join(database(), throttle(), join_code, address(), request.args.get("scan"))


def join_path(lesson: LessonRow) -> str:
    return url_for("pages.student.join", join_code=lesson.join_code, scan=codes.scan_key(lesson))


def at_page() -> Visitor:
    cookies = request.cookies
    return Visitor(
        cookies.get(PHONE_COOKIE) or None,
        cookies.get(PASS_COOKIE),
        request.args.get("ticket"),
        cookies.get(BALLOT_COOKIE),
    )


def with_phone() -> tuple[Visitor, str]:
    """Return the page's visitor and their phone's id, which is new at a first visit."""
    phone = at_page().phone or secrets.token_urlsafe()
    return replace(at_page(), phone=phone), phone


def posting(question_id: str | None) -> Visitor:
    """A teacher's phone may have been both a kiosk and a student, so the post says which it is."""
    claim = request.args.get("kiosk")
    kiosk_key = request.cookies.get(KIOSK_COOKIE, claim) if claim else None
    return replace(
        at_page(),
        kiosk_key=kiosk_key,
        is_recorder=has_recorder_token(),
        vote_receipt=request.cookies.get(RECEIPT_COOKIE + (question_id or "")),
    )


def remember_vote(lesson: LessonRow, submission: Submission, receipt: str) -> None:
    """Have the phone show a receipt with its next comment, should the lesson be reopened."""
    visitor, cookie = submission.visitor, RECEIPT_COOKIE + (submission.question_id or "")
    if visitor.respondent_in(lesson) and not joining.barrier(lesson, visitor):
        lifetime = lesson.closes_at - utc_now() + 2 * REOPENS_FOR
        kept = one_vote.vote_receipt(database(), lesson, visitor, submission.question_id, receipt)

        @after_this_request
        def keep_receipt(response: Response) -> Response:
            _keep(response, cookie, kept, lifetime, request.path)
            return response


def remember(response: Response, lesson: LessonRow, visitor: Visitor) -> Response:
    """A pass or a key goes only to its own lesson's paths, so a term's worth do not pile up."""
    if visitor.phone:
        _keep(response, PHONE_COOKIE, visitor.phone, TERM)
    for name, value, lifetime, page in (
        (PASS_COOKIE, visitor.entry_pass, ADMITTED_FOR, "pages.student.join"),
        (BALLOT_COOKIE, visitor.ballot, ADMITTED_FOR, "pages.student.join"),
        (KIOSK_COOKIE, visitor.kiosk_key, TERM, "pages.student.kiosk"),
    ):
        for endpoint in (page, "api.join_lesson") if value else ():
            path = url_for(endpoint, join_code=lesson.join_code)
            _keep(response, name, str(value), lifetime, path)
    return response


def remember_at_poll(response: Response, poll_id: str, visitor: Visitor) -> Response:
    _keep(response, PHONE_COOKIE, visitor.phone or "", TERM)
    for endpoint in ("pages.polls.show", "survey_api.respond") if visitor.ballot else ():
        path = url_for(endpoint, poll_id=poll_id)
        _keep(response, BALLOT_COOKIE, str(visitor.ballot), TERM, path)
    return response


def _keep(response: Response, name: str, value: str, lifetime: timedelta, path: str = "/") -> None:
    response.set_cookie(
        name, value, lifetime, path=path, secure=request.is_secure, httponly=True, samesite="Lax"
    )
