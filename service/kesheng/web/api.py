"""The routes under /api/v1."""

from apiflask import APIBlueprint, EmptySchema
from flask import request

from kesheng.classroom import analysis, comments, intake, lessons
from kesheng.classroom.comments import Receipt
from kesheng.classroom.documents import Analysis
from kesheng.classroom.lessons import LessonScore
from kesheng.web.bodies import Accepted, Confirmation, NewLesson, OpenedLesson, posted_comment
from kesheng.web.context import campus, staff

RESPONDENT_COOKIE = "kesheng_respondent"

blueprint = APIBlueprint("api", __name__, url_prefix="/api/v1")


@blueprint.post("/lessons")
@blueprint.auth_required(staff)
@blueprint.input(NewLesson)
@blueprint.output(OpenedLesson, status_code=201)
def open_lesson(json_data: NewLesson) -> OpenedLesson:
    """Open a lesson for comments."""
    lesson = lessons.open_lesson(campus(), json_data.course, json_data.title, json_data.class_size)
    return OpenedLesson.model_validate(lesson)


@blueprint.get("/lessons/<lesson_id>/score")
@blueprint.auth_required(staff)
@blueprint.output(LessonScore)
def read_score(lesson_id: str) -> LessonScore:
    """Read the figures released so far."""
    return lessons.read_score(campus(), lesson_id)


@blueprint.post("/lessons/<lesson_id>/close")
@blueprint.auth_required(staff)
@blueprint.output(LessonScore)
def close_lesson(lesson_id: str) -> LessonScore:
    """Stop taking comments. The score is final once its state is `closed`."""
    return lessons.close_lesson(campus(), lesson_id)


@blueprint.post("/join/<join_code>/comments")
@blueprint.output(Accepted, status_code=202)
@blueprint.doc(responses=[400, 409, 413, 422, 503])
def submit_comment(join_code: str) -> Accepted:
    """Send a spoken or typed comment."""
    content, hold = posted_comment()
    submission = intake.Submission(
        content,
        hold=hold,
        respondent=request.cookies.get(RESPONDENT_COOKIE),
        idempotency_key=request.headers.get("Idempotency-Key"),
    )
    return Accepted(receipt=intake.submit(campus(), join_code, submission))


@blueprint.get("/receipts/<receipt>")
@blueprint.output(Receipt)
def read_receipt(receipt: str) -> Receipt:
    """See what became of your comment."""
    return comments.read_receipt(campus(), receipt)


@blueprint.patch("/receipts/<receipt>")
@blueprint.input(Confirmation)
@blueprint.output(Receipt)
@blueprint.doc(responses=[400, 409, 413])
def confirm_comment(receipt: str, json_data: Confirmation) -> Receipt:
    """Confirm your comment, as it is or corrected."""
    return comments.confirm(campus(), receipt, json_data.text)


@blueprint.delete("/receipts/<receipt>")
@blueprint.output(EmptySchema, status_code=204)
def withdraw_comment(receipt: str) -> str:
    """Withdraw your comment."""
    comments.withdraw(campus(), receipt)
    return ""


@blueprint.post("/analyze")
@blueprint.auth_required(staff)
@blueprint.output(Analysis)
@blueprint.doc(responses=[400, 413, 422, 503])
def analyze() -> Analysis:
    """Read one recording or text, and keep nothing."""
    content, _hold = posted_comment()
    return analysis.analyze(campus(), content)
