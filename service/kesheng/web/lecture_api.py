"""The routes under /api/v1 for courses, their lectures and their vocabulary."""

from apiflask import APIBlueprint, EmptySchema
from flask import request
from werkzeug import Response

from kesheng.courses import catalogue
from kesheng.lectures import editing, library, transcripts
from kesheng.lectures.editing import Changes, Corrected, Offer, Replacement, Wording
from kesheng.lectures.progress import Lecture
from kesheng.lectures.transcripts import Found
from kesheng.lectures.trend import Trend, trend_of
from kesheng.web import lecture_upload
from kesheng.web.bodies import Course, Courses, Lectures, NewCourse, PassageEdit, Vocabulary
from kesheng.web.context import api_auth, database, staff
from kesheng.web.downloads import download

blueprint = APIBlueprint("lecture_api", __name__, url_prefix="/api/v1", tag="Lectures")


@blueprint.get("/courses")
@blueprint.auth_required(api_auth)
@blueprint.output(Courses)
def list_courses() -> Courses:
    """List the courses that you teach or oversee."""
    courses = catalogue.courses_in_sight(database(), staff(), request.args.get("term"))
    return Courses(courses=list(map(Course.of, courses)))


@blueprint.post("/courses")
@blueprint.auth_required(api_auth)
@blueprint.input(NewCourse)
@blueprint.output(Course)
@blueprint.doc(responses=[400, 409])
def name_course(json_data: NewCourse) -> Course:
    """Find your course of this name in this term, or create it."""
    course_id = catalogue.course_named(database(), staff(), json_data.name)
    return Course.of(catalogue.find_course(database(), staff(), course_id))


@blueprint.get("/courses/<course_id>/vocabulary")
@blueprint.auth_required(api_auth)
@blueprint.output(Vocabulary)
def read_vocabulary(course_id: str) -> Vocabulary:
    """Read the course's vocabulary."""
    return Vocabulary(terms=catalogue.read_vocabulary(database(), staff(), course_id))


@blueprint.put("/courses/<course_id>/vocabulary")
@blueprint.auth_required(api_auth)
@blueprint.input(Vocabulary)
@blueprint.output(Vocabulary)
@blueprint.doc(responses=[400, 413])
def save_vocabulary(course_id: str, json_data: Vocabulary) -> Vocabulary:
    """Replace the vocabulary, for the course's lectures and spoken comments from now on."""
    text = "\n".join(json_data.terms)
    return Vocabulary(terms=catalogue.save_vocabulary(database(), staff(), course_id, text))


@blueprint.post("/courses/<course_id>/vocabulary")
@blueprint.auth_required(api_auth)
@blueprint.input(Vocabulary)
@blueprint.output(Vocabulary)
@blueprint.doc(responses=[400, 413])
def add_to_vocabulary(course_id: str, json_data: Vocabulary) -> Vocabulary:
    """Add terms to the vocabulary."""
    text = "\n".join(json_data.terms)
    return Vocabulary(terms=catalogue.add_to_vocabulary(database(), staff(), course_id, text))


@blueprint.post("/courses/<course_id>/lectures")
@blueprint.auth_required(api_auth)
@blueprint.output(Lecture, status_code=202)
@blueprint.doc(responses=[400, 403, 409, 413, 422, 503])
def upload_lecture(course_id: str) -> Lecture:
    """Upload a recording or a video of a lecture."""
    return library.upload_lecture(
        database(),
        staff(),
        course_id,
        lecture_upload.receive,
        lecture_upload.declared_bytes(),
        is_private=lecture_upload.is_private(),
        track=lecture_upload.track(),
    )


@blueprint.get("/courses/<course_id>/lectures")
@blueprint.auth_required(api_auth)
@blueprint.output(Lectures)
def list_lectures(course_id: str) -> Lectures:
    """List the course's lectures, the newest first."""
    return Lectures(lectures=library.list_lectures(database(), staff(), course_id))


@blueprint.get("/courses/<course_id>/lectures/trend")
@blueprint.auth_required(api_auth)
@blueprint.output(Trend)
def read_trend(course_id: str) -> Trend:
    """Compare the course's lectures: their questions, waits, unbroken talk and pace."""
    return trend_of(database(), staff(), course_id)


@blueprint.get("/courses/<course_id>/search")
@blueprint.auth_required(api_auth)
@blueprint.output(Found)
def search_course(course_id: str) -> Found:
    """Search all of the course's lectures."""
    return transcripts.search_course(database(), staff(), course_id, request.args.get("q", ""))


@blueprint.get("/lectures/<lecture_id>")
@blueprint.auth_required(api_auth)
@blueprint.output(Lecture)
def read_lecture(lecture_id: str) -> Lecture:
    """See how far a lecture has got."""
    return library.read_lecture(database(), staff(), lecture_id)


@blueprint.get("/lectures/<lecture_id>/search")
@blueprint.auth_required(api_auth)
@blueprint.output(Found)
def search_lecture(lecture_id: str) -> Found:
    """Search one lecture."""
    return transcripts.search_lecture(database(), staff(), lecture_id, request.args.get("q", ""))


@blueprint.get("/lectures/<lecture_id>/transcript.<extension>")
@blueprint.auth_required(api_auth)
@blueprint.doc(responses=[200, 409])
def download_transcript(lecture_id: str, extension: str) -> Response:
    """Download the transcript, subtitles or report."""
    title, text = transcripts.render(database(), staff(), lecture_id, extension)
    return download(text.encode(), f"{title}.{extension}")


@blueprint.get("/lectures/<lecture_id>/passages")
@blueprint.auth_required(api_auth)
@blueprint.output(Changes)
def list_passages(lecture_id: str) -> Changes:
    """List the passages that have been heard so far, and the replacements."""
    since = request.args.get("since", -1, type=int)
    return editing.changes_since(database(), staff(), lecture_id, since)


@blueprint.patch("/lectures/<lecture_id>/passages")
@blueprint.auth_required(api_auth)
@blueprint.input(PassageEdit)
@blueprint.output(Corrected)
@blueprint.doc(responses=[400, 409])
def correct_passage(lecture_id: str, json_data: PassageEdit) -> Corrected:
    """Correct one passage, or restore what the recogniser heard."""
    return editing.correct_passage(
        database(), staff(), lecture_id, json_data.start, json_data.text, json_data.was
    )


@blueprint.post("/lectures/<lecture_id>/replacements/preview")
@blueprint.auth_required(api_auth)
@blueprint.input(Wording)
@blueprint.output(Offer)
@blueprint.doc(responses=[400])
def preview_replacement(lecture_id: str, json_data: Wording) -> Offer:
    """Count the places that a replacement would change."""
    return editing.offers(database(), staff(), lecture_id, [json_data])[0]


@blueprint.post("/lectures/<lecture_id>/replacements")
@blueprint.auth_required(api_auth)
@blueprint.input(Wording)
@blueprint.output(Replacement)
@blueprint.doc(responses=[400, 409])
def replace_throughout(lecture_id: str, json_data: Wording) -> Replacement:
    """Replace a wording throughout, in passages that are still to be heard too."""
    return editing.replace_throughout(database(), staff(), lecture_id, json_data)


@blueprint.delete("/lectures/<lecture_id>/replacements/<replacement_id>")
@blueprint.auth_required(api_auth)
@blueprint.output(EmptySchema, status_code=204)
def undo_replacement(lecture_id: str, replacement_id: str) -> str:
    """Undo a replacement."""
    editing.undo_replacement(database(), staff(), lecture_id, replacement_id)
    return ""


@blueprint.delete("/lectures/<lecture_id>")
@blueprint.auth_required(api_auth)
@blueprint.output(EmptySchema, status_code=204)
def delete_lecture(lecture_id: str) -> str:
    """Delete a lecture, finished or not."""
    library.delete_lecture(database(), staff(), lecture_id)
    return ""
