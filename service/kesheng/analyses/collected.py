"""The analysis of a questionnaire that was collected here. Its courses are known by their ids."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng import ratings
from kesheng.analyses import batches, open_answers
from kesheng.analyses.choices import Choices
from kesheng.analyses.groups import GROUPS, Group, timetabled
from kesheng.analyses.outcome import Outcome
from kesheng.analyses.work import Part, Product, rendered
from kesheng.courses.directory import Directory, Miss, directory_of
from kesheng.courses.matching import Match, Matching, Sender
from kesheng.courses.rules import rules_of
from kesheng.errors import Message
from kesheng.ratings.analysis import analysis_of
from kesheng.ratings.forms import About, Filled, Form, questionnaire_of
from kesheng.ratings.labels import UNNAMED
from kesheng.ratings.results import NAME_JOINER, Identity, Rated, Setting
from kesheng.store.schema import CourseRow
from kesheng.store.survey_schema import PollRow, ResponseRow, SurveyRow
from kesheng.text.empty_answers import is_empty_answer


@dataclass(frozen=True)
class Collected:
    survey: SurveyRow
    polls: Sequence[PollRow]
    responses: Mapping[str, list[Filled]]  # by poll
    directory: Directory
    options: ratings.Options


def fix_groups(session: Session, survey_id: str) -> None:
    """As in a file, a group is one teacher's classes of one course.

    Were it to follow a later renaming, two analyses could differ by one student's response.
    """
    polls = _polls(session, survey_id)
    teachers = _teacher_labels([poll.course for poll in polls])
    for poll in polls:
        course = poll.course
        name = course.name.replace(NAME_JOINER, NAME_JOINER.strip())  # or two groups could share it
        poll.about = About(teachers.get(course.teacher_id or "", UNNAMED), name, course.term)


def load(session: Session, survey_id: str) -> Collected:
    """No teacher reads a report or an insult, nor what else its author wrote."""
    survey, responses = session.get_one(SurveyRow, survey_id), defaultdict(list)
    stored = select(ResponseRow.poll_id, ResponseRow.answers, ResponseRow.concerns).join(PollRow)
    in_random_order = stored.where(PollRow.survey_id == survey_id).order_by(ResponseRow.id)
    for poll_id, answers, concerns in session.execute(in_random_order):
        is_kept_back = concerns or answers["for_school"]
        responses[poll_id].append(Filled(**answers | {"texts": ()} if is_kept_back else answers))
    options = Choices().for_ratings(survey.min_group, rules_of(session))
    return Collected(survey, _polls(session, survey_id), responses, directory_of(session), options)


def analyze(collected: Collected) -> Product:
    """The office holds no file of these, so its report must not show it one student's answers."""
    survey, options = collected.survey, collected.options
    classes, responses, too_few = _large_enough(collected)
    if not responses:
        failure = Message.of(
            "No course has {count} responses, so there is nothing to show.", count=options.min_group
        )
        return Product(Outcome(failure=failure))

    def describe(
        results: Sequence[ratings.GroupResult], _: Mapping[str, Identity]
    ) -> list[Setting]:
        courses = {at: [it.course for it in classes[each.name]] for at, each in enumerate(results)}
        said = [([Rated(course=each.course or "")], Setting()) for each in results]
        return timetabled(collected.directory, said, results[0].term, courses)

    source = questionnaire_of(survey.title, Form(**survey.form), responses, options)
    analysis, account = analysis_of(source, options, describe), source.account
    if too_few:
        note = Message.of(
            "Left out {count:,} course(s) with fewer than {least} responses.",
            count=too_few,
            least=options.min_group,
        )
        account = replace(account, notes=(*account.notes, note))
    analysis = analysis.model_copy(update={"account": account, "flags": [], "uniform_lines": []})
    groups = [
        Group(results=own, identity=None, poll_ids=[it.id for it in classes[own.terms[0].name]])
        for own in ratings.each_group_alone(analysis)
    ]
    parts = rendered(ratings.office_report(analysis)) | {Part.GROUPS: GROUPS.dump_json(groups)}
    written = {
        name: students
        for name, students in source.written().items()
        if sum(not all(is_empty_answer(text) for _, text in own) for own in students)
        >= options.min_group
    }
    said = {answer for group in written.values() for own in group for answer in own}
    digests = batches.packed((text, Rated()) for _, text in said).digests
    return Product(
        Outcome(account=account, open_questions=tuple(sorted({asked for asked, _ in said}))),
        {name: zlib.compress(data) for name, data in parts.items()},
        authors=batches.authors(written, digests),
        cleared=open_answers.cleared({text for _, text in said}),
    )


def matching(
    session: Session, survey_id: str, groups: Sequence[Group], sender: Sender
) -> Matching[Group]:
    """Nobody could edit these responses, so they also reach a course that their sender teaches."""
    polls = {poll.id: poll for poll in _polls(session, survey_id)}

    def match(number: int, group: Group) -> Match[Group]:
        own = [polls[each] for each in group.poll_ids if each in polls]
        # A class in which nobody answered may since have passed to another teacher.
        rated = {poll.course.teacher_id for poll in own if poll.received}
        courses = dict.fromkeys(poll.course for poll in own if poll.course.teacher_id in rated)
        served = [course for course in courses if sender.serves(course.department)]
        return Match(number, group, served, None if served else Miss.NOT_OVERSEEN)

    return Matching(None, [], [match(*each) for each in enumerate(groups)])


def _polls(session: Session, survey_id: str) -> Sequence[PollRow]:
    return session.scalars(select(PollRow).filter_by(survey_id=survey_id)).all()


def _large_enough(
    collected: Collected,
) -> tuple[dict[str, list[PollRow]], list[tuple[About, Filled]], int]:
    """Return each group's polls by its name, their responses, and how many were too small."""
    polls = defaultdict(list)
    for poll in collected.polls:
        polls[About(*poll.about or ())].append(poll)
    responses, too_few = [], 0
    for about, own in polls.items():
        filled = [(about, each) for poll in own for each in collected.responses.get(poll.id, ())]
        if len(filled) >= collected.options.min_group:
            responses += filled
        else:
            too_few += 1
    return {NAME_JOINER.join(about): own for about, own in polls.items()}, responses, too_few


def _teacher_labels(courses: Sequence[CourseRow]) -> dict[str, str]:
    """Tell namesakes apart as 王芳（1） and 王芳（2）, in the order of their staff numbers."""
    namesakes = defaultdict(list)
    for user in sorted({it.teacher for it in courses if it.teacher}, key=lambda it: it.username):
        namesakes[user.name].append(user.id)
    return {
        user_id: f"{name}（{number}）" if ids[1:] else name
        for name, ids in namesakes.items()
        for number, user_id in enumerate(ids, 1)
    }
