"""The routes under /api/v1."""

from apiflask import APIBlueprint, EmptySchema
from flask import Response, request

from kesheng.courses import catalogue
from kesheng.feedback import closing, comments, intake, joining, lessons, preview, receipts
from kesheng.feedback.documents import Analysis
from kesheng.feedback.lessons import LessonScore
from kesheng.feedback.receipts import Receipt
from kesheng.web import visitors
from kesheng.web.bodies import (
    Accepted,
    AnswerToHandler,
    Confirmation,
    JoinedLesson,
    NewLesson,
    OpenedLesson,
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
    """Open a lesson for comments."""
    course_id = catalogue.course_named(database(), staff(), json_data.course, json_data.class_size)
    lesson = lessons.open_lesson(database(), settings(), staff(), course_id, json_data.title)
    return OpenedLesson(
        id=lesson.id, join_code=lesson.join_code, course_id=course_id, closes_at=lesson.closes_at
    )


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
    return closing.close_lesson(database(), reader(), staff(), lesson_id)


@blueprint.get("/join/<join_code>")
@blueprint.output(JoinedLesson)
@blueprint.doc(responses=[401, 429])
def join_lesson(join_code: str) -> JoinedLesson:
    """Check a join code before sending to it."""
    lesson = visitors.lesson_at(join_code)
    return JoinedLesson(
        course=lesson.course.title,
        title=lesson.title,
        open=joining.takes_comments(lesson),
        needs_ticket=not has_recorder_token() and (lesson.ticket_count > 0 or lesson.rotates),
    )


@blueprint.post("/join/<join_code>/comments")
@blueprint.output(Accepted, status_code=202)
@blueprint.doc(responses=[400, 401, 403, 409, 413, 422, 429, 503])
def submit_comment(join_code: str) -> Accepted:
    """Send a spoken or typed comment."""
    lesson = visitors.lesson_at(join_code)
    (content, fields), visitor = posted_comment(), visitors.posting()
    joining.ration_spare_places(throttle(), lesson, visitor, address())
    submission = intake.Submission(
        content,
        visitor,
        hold=fields.hold,
        idempotency_key=request.headers.get("Idempotency-Key"),
        audience=fields.audience,
        may_be_late=fields.late,
    )
    return Accepted(
        receipt=intake.submit(
            database(), settings(), reader(), audio_checker(), lesson.id, submission
        )
    )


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
    return comments.confirm(database(), settings(), reader(), receipt, *change)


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
