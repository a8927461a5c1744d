"""The routes under /api/v1 by which staff ask questions and read the answers."""

from apiflask import APIBlueprint, EmptySchema
from pydantic import BaseModel, ConfigDict, Field

from kesheng.feedback import asking
from kesheng.feedback.questions import Asked, Question
from kesheng.store.question_schema import QuestionKind
from kesheng.teaching.question_results import QuestionResults, read_results
from kesheng.web.context import api_auth, database, reader, staff

blueprint = APIBlueprint("question_api", __name__, url_prefix="/api/v1", tag="Questions")


class NewQuestion(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    kind: QuestionKind = QuestionKind.OPEN
    choices: tuple[str, ...] | None = Field(
        default=None, description="From 2 to 10 for a `choice`. A `scale` may have five labels."
    )


class Questions(BaseModel):
    questions: list[QuestionResults]


@blueprint.post("/lessons/<lesson_id>/questions")
@blueprint.auth_required(api_auth)
@blueprint.input(NewQuestion)
@blueprint.output(Question, status_code=201)
@blueprint.doc(responses=[409])
def ask(lesson_id: str, json_data: NewQuestion) -> Question:
    """Ask the class of an open lesson. The same question twice is asked once."""
    asked = Asked(json_data.text, json_data.kind, json_data.choices or ())
    return Question.of(asking.ask(database(), staff(), lesson_id, asked))


@blueprint.get("/lessons/<lesson_id>/questions")
@blueprint.auth_required(api_auth)
@blueprint.output(Questions)
def read_questions(lesson_id: str) -> Questions:
    """Read the answers released so far."""
    return Questions(questions=read_results(database(), reader(), staff(), lesson_id))


@blueprint.delete("/lessons/<lesson_id>/questions/<question_id>")
@blueprint.auth_required(api_auth)
@blueprint.output(EmptySchema, status_code=204)
@blueprint.doc(responses=[409])
def remove_question(lesson_id: str, question_id: str) -> str:
    """Remove a question that nobody has answered."""
    asking.remove(database(), staff(), lesson_id, question_id)
    return ""
