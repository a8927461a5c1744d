"""The terms' dates, and the term that a visitor has chosen to look at."""

from flask import Blueprint, flash, make_response, render_template, request, session
from werkzeug import Response

from kesheng.accounts.staff import READERS
from kesheng.courses import terms
from kesheng.errors import BadInput
from kesheng.store.schema import utc_now
from kesheng.web.context import database, staff
from kesheng.web.language import _, translated
from kesheng.web.pages.replies import go_to

blueprint = Blueprint("terms", __name__, url_prefix="/office/terms")


def chosen_term() -> str:
    """Return the term last chosen on any page since signing in, or else an empty string."""
    if typed := request.args.get("term"):
        session["term"] = terms.parse_term(typed)
    return str(session.get("term", ""))


@blueprint.get("")
def show() -> str:
    staff().require(*READERS)
    calendar = terms.read_calendar(database())
    current = calendar.term_at(utc_now())
    year = terms.year_of(current)
    listed = [*terms.terms_of(year), *terms.terms_of(year + 1)]
    # A date that was set too early makes next year the current one, and must stay within reach.
    listed = sorted({*listed, *(term for term in calendar.first_days if term >= str(year - 1))})
    return render_template(
        "terms.html",
        usual_days={term: terms.usual_first_day(term) for term in listed},
        first_days=calendar.first_days,
        current=current,
        may_set=terms.may_set_dates(staff()),
    )


@blueprint.post("")
def save() -> Response:
    typed = {term: day for term, day in request.form.items() if term != "csrf_token"}
    try:
        terms.save_first_days(database(), staff(), typed)
    except BadInput as mistake:
        flash(translated(mistake.message), "error")
        return make_response(show(), 422)
    flash(_("Saved."))
    return go_to("terms.show")
