"""A questionnaire's groups, and what the timetable adds to them. This knows no database."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, cached_property

from pydantic import BaseModel, TypeAdapter

from kesheng import ratings
from kesheng.courses.directory import Directory, Lookup, Miss
from kesheng.courses.listed import Reach
from kesheng.ratings.class_settings import joined
from kesheng.ratings.columns import plain
from kesheng.ratings.places import placed
from kesheng.ratings.results import Identity, Rated, Setting
from kesheng.ratings.sharing import each_alone
from kesheng.store.schema import CourseRow


class Group(BaseModel):
    """A group is one teacher's course in one term of a questionnaire."""

    results: ratings.OwnResults
    identity: Identity | None
    in_file: Setting = Setting()  # before any timetable
    poll_ids: Sequence[str] = ()  # its classes', if it was collected here

    @property
    def result(self) -> ratings.GroupResult:
        return self.results.terms[0]

    @property
    def name(self) -> str:
        return self.result.name

    @cached_property
    def subjects(self) -> list[Rated]:
        return subjects_of(self.result, self.identity)


GROUPS = TypeAdapter(list[Group])


def subjects_of(result: ratings.GroupResult, identity: Identity | None) -> list[Rated]:
    course, term = result.course, result.term or ""
    if not (identity and course):
        return [Rated(term=term)]
    own = [
        each._replace(term=term)
        for each in identity.subjects
        if plain(each.course) == plain(course) and term in ("", each.term)
    ]
    return own or [Rated(identity.name, "、".join(identity.staff_numbers), course, term=term)]


def timetabled(
    directory: Directory,
    groups: Sequence[tuple[Sequence[Rated], Setting]],
    term: str | None = None,
    matched: Mapping[int, Sequence[CourseRow]] = {},
) -> list[Setting]:
    """Overrule what a file says of its groups. With no `term`, it is of the one that most fit."""
    lookup = Lookup(directory, [rated for subjects, _ in groups for rated in subjects])
    if term is None:
        likely = (lookup.likely_courses(subjects[0]) for subjects, _ in groups)
        terms = Counter(each for courses in likely for each in {it.term for it in courses})
        term = max(
            sorted(terms, reverse=True), key=terms.__getitem__, default=directory.current_term
        )

    @cache
    def reach_in(term: str) -> Reach:
        return Reach.of(course for course in directory.courses if course.term == term)

    def is_unlisted(rated: Rated, courses: Sequence[CourseRow], department: str) -> bool:
        if courses:
            return all(reach_in(each.term).leaves_out(each) for each in courses)
        reach, teacher = reach_in(rated.term or term), lookup.teacher_of(rated)
        if teacher:  # as if they had added the course
            return reach.covers(department or teacher.department, teacher.id)
        return reach.covers(department, None)

    def setting(number: int, subjects: Sequence[Rated], in_file: Setting) -> Setting:
        fits = (lookup.courses(rated, term) for rated in subjects)
        courses = matched.get(number) or [
            it for each in fits if not isinstance(each, Miss) for it in each
        ]
        listed = [each for each in courses if each.is_in_timetable]
        # Teachers who share a class have a course each.
        classes = {(each.name, each.section): each for each in listed or courses}
        said = joined(list(map(_setting_of, classes.values())))
        sized = said if said.class_size else in_file
        return Setting(
            class_size=sized.class_size,
            classes=sized.classes,
            department=said.department or in_file.department,
            kind=said.kind or in_file.kind,
            is_unlisted=subjects[0].is_named
            and is_unlisted(subjects[0], courses, in_file.department),
        )

    return [setting(number, *group) for number, group in enumerate(groups)]


def ranked_again(
    groups: Sequence[Group], settings: Sequence[Setting], usual: ratings.Ranking
) -> list[Group]:
    """Rank them by the rule that they were read under. An older version's were under none."""
    first = groups[0].results
    ranking = first.formula.ranking or usual
    results = [
        group.result.model_copy(update={"setting": setting})
        for group, setting in zip(groups, settings, strict=True)
    ]
    formula = first.formula.model_copy(update={"ranking": ranking})
    alone = each_alone(placed(results, ranking), first.items, first.min_group, formula)
    return [it.model_copy(update={"results": own}) for it, own in zip(groups, alone, strict=True)]


def _setting_of(course: CourseRow) -> Setting:
    """What a teacher has typed of their own course must not decide its rank."""
    return Setting(
        class_size=course.class_size if course.size_is_official else None,
        department=course.department,
        kind=course.kind if course.is_in_timetable else "",
    )
