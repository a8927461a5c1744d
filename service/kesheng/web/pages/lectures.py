"""A course's lectures and vocabulary, and one lecture's transcript. Uploads go to the API."""

from flask import Blueprint, flash, render_template, request
from werkzeug import Response

from kesheng.courses import catalogue
from kesheng.errors import BadInput, TooLarge
from kesheng.lectures import editing, library, transcripts
from kesheng.lectures.limits import MAX_LECTURE_BYTES, MAX_LECTURE_HOURS
from kesheng.lectures.progress import Lecture
from kesheng.lectures.trend import Trend, trend_of
from kesheng.web.context import database, staff
from kesheng.web.downloads import download
from kesheng.web.errors import STATUSES
from kesheng.web.language import _, translated
from kesheng.web.pages.replies import fragment, go_to

blueprint = Blueprint("lectures", __name__)


@blueprint.get("/courses/<course_id>/lectures")
def of_course(course_id: str) -> str:
    return _course_page(course_id)


@blueprint.get("/courses/<course_id>/lectures/live")
def list_update(course_id: str) -> Response:
    lectures = library.list_lectures(database(), staff(), course_id)
    return fragment(render_template("parts/lecture_list.html", lectures=lectures))


@blueprint.get("/courses/<course_id>/lectures/trend/live")
def trend_update(course_id: str) -> Response:
    return fragment(render_template("parts/lecture_trend.html", trend=_trend(course_id)))


@blueprint.post("/courses/<course_id>/vocabulary")
def save_vocabulary(course_id: str) -> Response | tuple[str, int]:
    typed = request.form.get("terms", "")
    try:
        catalogue.save_vocabulary(database(), staff(), course_id, typed)
    except (BadInput, TooLarge) as error:  # a redirect would lose the whole list over one term
        return _course_page(course_id, typed, translated(error.message)), STATUSES[type(error)]
    flash(_("Saved."))
    return go_to("lectures.of_course", course_id=course_id)


@blueprint.get("/lectures/<lecture_id>")
def show(lecture_id: str) -> str:
    lecture, words = library.read_lecture(database(), staff(), lecture_id), _searched_words()
    return render_template(
        "lecture.html",
        lecture=lecture,
        course=library.course_of(database(), staff(), lecture_id),
        changes=editing.changes_since(database(), staff(), lecture_id),
        transcript=transcripts.read_transcript(database(), staff(), lecture_id),
        words=words,
        found=transcripts.search_lecture(database(), staff(), lecture_id, words),
    )


@blueprint.get("/lectures/<lecture_id>/live")
def changes(lecture_id: str) -> str:
    since = request.args.get("since", -1, type=int)
    lecture = library.read_lecture(database(), staff(), lecture_id)
    return render_template(
        "parts/lecture_live.html",
        lecture=lecture,
        changes=editing.changes_since(database(), staff(), lecture_id, since),
        words=_searched_words(),
    )


@blueprint.get("/lectures/<lecture_id>/transcript.<extension>")
def download_transcript(lecture_id: str, extension: str) -> Response:
    title, text = transcripts.render(database(), staff(), lecture_id, extension)
    return download(text.encode(), f"{title}.{extension}")


@blueprint.post("/lectures/<lecture_id>/delete")
def delete(lecture_id: str) -> Response:
    course = library.delete_lecture(database(), staff(), lecture_id)
    if course.is_deleted or not (staff().may_see(course) or staff().observes(course)):
        return go_to("courses.own")
    return go_to("lectures.of_course", course_id=course.id)


@blueprint.post("/lectures/<lecture_id>/privacy")
def set_privacy(lecture_id: str) -> Response:
    library.set_privacy(database(), staff(), lecture_id, is_private="open" not in request.form)
    return go_to("lectures.show", lecture_id=lecture_id)


@blueprint.app_template_global()
def left_over_lectures() -> list[Lecture]:
    return library.list_left_over(database(), staff())


def _course_page(
    course_id: str, vocabulary: str | None = None, vocabulary_mistake: str = ""
) -> str:
    course, words = library.find_course(database(), staff(), course_id), _searched_words()
    if vocabulary is None and staff().may_change(course):
        vocabulary = "\n".join(catalogue.read_vocabulary(database(), staff(), course_id))
    return render_template(
        "lectures.html",
        course=course,
        lectures=library.list_lectures(database(), staff(), course_id),
        trend=_trend(course_id),
        words=words,
        found=transcripts.search_course(database(), staff(), course_id, words),
        vocabulary=vocabulary,
        vocabulary_mistake=vocabulary_mistake,
        max_bytes=MAX_LECTURE_BYTES,
        max_hours=MAX_LECTURE_HOURS,
    )


def _trend(course_id: str) -> Trend:
    # A few at a time keep the page quick, and its polling brings the rest.
    return trend_of(database(), staff(), course_id, most_to_measure=3)


def _searched_words() -> str:
    return request.args.get("q", "").strip()
