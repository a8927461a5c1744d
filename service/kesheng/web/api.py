"""The routes under /api/v1."""

from typing import cast

from apiflask import APIBlueprint, EmptySchema
from flask import Response, request

from kesheng.courses import catalogue
from kesheng.feedback import (
    amendments,
    closing,
    comments,
    intake,
    joining,
    lessons,
    preview,
    questions,
    receipts,
    reopening,
    rulings,
)
from kesheng.feedback.documents import Analysis
from kesheng.feedback.lessons import LessonScore
from kesheng.feedback.receipts import Receipt
from kesheng.store.schema import Ruling
from kesheng.web import visitors
from kesheng.web.bodies import (
    Accepted,
    AnswerToHandler,
    Confirmation,
    JoinedLesson,
    LessonChange,
    NewLesson,
    OpenedLesson,
    Voiding,
    posted_comment,
)
from kesheng.web.context import (
    address,
    api_auth,
    audio_checker,
    database,
    has_recorder_token,
    reader,
    settings,
    staff,
    throttle,
)

blueprint = APIBlueprint("api", __name__, url_prefix="/api/v1")


@blueprint.post("/lessons")
@blueprint.auth_required(api_auth)
@blueprint.input(NewLesson)
@blueprint.output(OpenedLesson, status_code=201)
def open_lesson(json_data: NewLesson) -> OpenedLesson:
    """Open a lesson for comments. The same request with the same `Idempotency-Key` opens one."""
    course_id = catalogue.course_named(database(), staff(), json_data.course, json_data.class_size)
    lesson = lessons.open_lesson(
        database(),
        settings(),
        staff(),
        course_id,
        json_data.title,
        is_trial=json_data.trial,
        idempotency_key=request.headers.get("Idempotency-Key"),
    )
    return OpenedLesson.of(lesson)


@blueprint.patch("/lessons/<lesson_id>")
@blueprint.auth_required(api_auth)
@blueprint.input(LessonChange)
@blueprint.output(OpenedLesson)
@blueprint.doc(responses=[409])
def correct_lesson(lesson_id: str, json_data: LessonChange) -> OpenedLesson:
    """Put its title or its class size right."""
    changes = cast(amendments.Changes, json_data.model_dump(exclude_unset=True))
    return OpenedLesson.of(amendments.amend(database(), staff(), lesson_id, changes))


@blueprint.delete("/lessons/<lesson_id>")
@blueprint.auth_required(api_auth)
@blueprint.output(EmptySchema, status_code=204)
@blueprint.doc(responses=[409])
def delete_lesson(lesson_id: str) -> str:
    """Delete a lesson that has received nothing."""
    amendments.delete_empty(database(), staff(), lesson_id)
    return ""


@blueprint.post("/lessons/<lesson_id>/reopen")
@blueprint.auth_required(api_auth)
@blueprint.output(OpenedLesson)
@blueprint.doc(responses=[409])
def reopen_lesson(lesson_id: str) -> OpenedLesson:
    """Take comments again, under the same join code."""
    return OpenedLesson.of(reopening.reopen(database(), settings(), staff(), lesson_id))


@blueprint.post("/lessons/<lesson_id>/void")
@blueprint.auth_required(api_auth)
@blueprint.input(Voiding)
@blueprint.output(LessonScore)
@blueprint.doc(responses=[409])
def void_lesson(lesson_id: str, json_data: Voiding) -> LessonScore:
    """Take a closed lesson out of every total. Its comments stay on its page."""
    rulings.rule(database(), staff(), lesson_id, Ruling.VOIDED, json_data.reason)
    return lessons.read_score(database(), staff(), lesson_id)


@blueprint.get("/lessons/<lesson_id>/score")
@blueprint.auth_required(api_auth)
@blueprint.output(LessonScore)
def read_score(lesson_id: str) -> Response:
    """Read the figures released so far."""
    score = lessons.read_score(database(), staff(), lesson_id)
    # It is polled, and APIFlask would turn it into a dictionary first.
    return Response(score.model_dump_json(), mimetype="application/json")


@blueprint.post("/lessons/<lesson_id>/close")
@blueprint.auth_required(api_auth)
@blueprint.output(LessonScore)
def close_lesson(lesson_id: str) -> LessonScore:
    """Stop taking comments. The score is final once its state is `closed`."""
    return closing.close_lesson(database(), settings(), staff(), lesson_id)


@blueprint.get("/join/<join_code>")
@blueprint.output(JoinedLesson)
@blueprint.doc(responses=[401, 429])
def join_lesson(join_code: str) -> JoinedLesson:
    """Check a join code before sending to it."""
    lesson = visitors.lesson_at(join_code)
    return JoinedLesson(
        course=lesson.course.title,
        title=lesson.title,
        open=lesson.takes_comments,
        needs_ticket=not has_recorder_token() and (lesson.ticket_count > 0 or lesson.rotates),
        needs_sign_in=lesson.needs_sign_in,
        questions=questions.listed(database(), lesson.id),
    )


@blueprint.post("/join/<join_code>/comments")
@blueprint.output(Accepted, status_code=202)
@blueprint.doc(responses=[400, 401, 403, 409, 413, 422, 429, 503])
def submit_comment(join_code: str) -> Accepted:
    """Send a spoken or typed comment, or an answer to a question."""
    lesson = visitors.lesson_at(join_code)
    content, fields = posted_comment()
    visitor = visitors.posting(fields.question)
    joining.ration_spare_places(throttle(), lesson, visitor, address())
    submission = intake.Submission(
        content,
        visitor,
        hold=fields.hold,
        idempotency_key=request.headers.get("Idempotency-Key"),
        audience=fields.audience,
        may_be_late=fields.late,
        question_id=fields.question or None,
    )
    receipt = intake.submit(database(), settings(), audio_checker(), lesson.id, submission)
    visitors.remember_vote(lesson, submission, receipt)
    return Accepted(receipt=receipt)


@blueprint.get("/receipts/<receipt>")
@blueprint.output(Receipt)
def read_receipt(receipt: str) -> Receipt:
    """See what became of your comment."""
    return receipts.read_receipt(database(), settings(), receipt)


@blueprint.patch("/receipts/<receipt>")
@blueprint.input(Confirmation)
@blueprint.output(Receipt)
@blueprint.doc(responses=[400, 409, 413])
def confirm_comment(receipt: str, json_data: Confirmation) -> Receipt:
    """Confirm your comment, as it is, corrected or for another reader, or extend its hold."""
    if not json_data.confirm:
        return comments.extend_hold(database(), settings(), receipt)
    change = json_data.text, json_data.audience
    return comments.confirm(database(), settings(), receipt, *change)


@blueprint.post("/receipts/<receipt>/messages")
@blueprint.input(AnswerToHandler)
@blueprint.output(Receipt)
@blueprint.doc(responses=[400, 409, 413])
def answer_handler(receipt: str, json_data: AnswerToHandler) -> Receipt:
    """Write to the handler of your comment's case, or leave a contact."""
    said = json_data.text, json_data.contact
    return receipts.answer_handler(database(), settings(), receipt, *said)


@blueprint.delete("/receipts/<receipt>")
@blueprint.output(EmptySchema, status_code=204)
def withdraw_comment(receipt: str) -> str:
    """Withdraw your comment."""
    comments.withdraw(database(), receipt)
    return ""


@blueprint.post("/analyze")
@blueprint.auth_required(api_auth)
@blueprint.output(Analysis)
@blueprint.doc(responses=[400, 413, 422, 503])
def analyze() -> Analysis:
    """Read one recording or text, and keep nothing."""
    content, _fields = posted_comment()
    return preview.analyze(database(), settings(), reader(), audio_checker(), content)
