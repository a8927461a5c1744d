"""The job that imports comments: into one course, or from the school's file into many."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cached_property, partial

from sqlalchemy.orm import Session

from kesheng.accounts import audit, tasks
from kesheng.caps import tighter_caps
from kesheng.cases.from_files import lock_file_cases, open_case_once, reports_in
from kesheng.cases.history import Subject
from kesheng.cases.subjects import subject_of
from kesheng.classroom.comment_files import WrittenComment
from kesheng.classroom.comment_groups import GroupedComments, comment_groups_in
from kesheng.courses.catalogue import course_for
from kesheng.courses.directory import directory_of
from kesheng.courses.matching import Answers, about_course, record_picks
from kesheng.courses.terms import is_term
from kesheng.errors import BadInput, Message, TooLarge
from kesheng.feedback.import_plan import GROUPS, EarlierImports, Group, Part, plan_of
from kesheng.feedback.import_storing import Stored, reveal, store_hidden
from kesheng.feedback.imports import COMMENTS_AT_A_TIME, erase_hidden_lesson, take_down
from kesheng.feedback.limits import MAX_COMMENTS_PER_LESSON, MAX_TEXT_CHARACTERS
from kesheng.feedback.standings import keep_standing
from kesheng.opinion.answers import read_answers
from kesheng.opinion.comment import Comment
from kesheng.opinion.reader import OpinionReader
from kesheng.processes import at_low_priority
from kesheng.ratings.results import Rated
from kesheng.school_model import readers
from kesheng.school_model.files import reader_in_use
from kesheng.settings import Settings
from kesheng.store.schema import CourseRow, LessonRow
from kesheng.tables.account import Use

MAX_LESSON_CHARACTERS = 1_000_000  # a full lesson of long comments, and some minutes of reading
MAX_FILE_COMMENTS, MAX_FILE_CHARACTERS = 100_000, 3_000_000  # about half an hour of reading
MAX_FILE_MEMORY_MB, MAX_FILE_CPU_S = 512, 120  # to find the comments; the model needs more
READING_SHARE = 0.9  # of the whole work, roughly
NAMES_SHOWN = 3


def import_comments(task: tasks.Task, settings: Settings) -> None:
    with tighter_caps(MAX_FILE_MEMORY_MB, MAX_FILE_CPU_S):
        work = _Import(task, settings, _read_file(task))
    if task.options["course_id"]:
        _into_course(work)
    elif "agreed" in task.options:
        _into_school(work)
    else:
        groups = GROUPS.dump_python(work.groups, mode="json")
        found = {"groups": groups, "account": asdict(work.file.account), "awaits_consent": True}
        with task.finishing(b"", is_changeable=True, **found):
            pass


class _Import:
    def __init__(self, task: tasks.Task, settings: Settings, file: GroupedComments) -> None:
        self.task, self.settings, self.file = task, settings, file
        self.groups = [Group.of(rated, comments) for rated, comments in file.groups.items()]
        self._read_count, self._total = 0, sum(group.count for group in self.groups)

    def said(self, groups: Iterable[Group]) -> list[WrittenComment]:
        return [comment for group in groups for comment in self.file.groups[group.rated]]

    def store(self, part: Part, earlier_checksums: Sequence[str] = ()) -> Stored:
        said, readings = self.said(part.groups), list[Comment]()
        choose = partial(readers.choose, self.task.database, self.settings, part.course.term)
        choice = at_low_priority(choose)
        for some in self._in_turns(said):
            texts, asked = [it.text for it in some], [it.asks for it in some]
            read = read_answers(choice.model.reader, texts, asked)
            at_low_priority(partial(readings.extend, read))
        checksums = [part.checksum, *earlier_checksums]
        return store_hidden(self.task, self.settings, part, said, readings, checksums, choice)

    def screen(self, groups: Iterable[Group], subject: Callable[[Rated], Subject]) -> None:
        """Make a case of each report in groups that no lesson takes."""
        about = defaultdict(set)
        for group in groups:
            for comment in self.file.groups[group.rated]:
                about[comment.text].add(group.rated)
        # The order of the rows could name their authors.
        for some in self._in_turns([WrittenComment(text) for text in sorted(about)]):
            answers = {each.text: about[each.text] for each in some}
            for report in at_low_priority(partial(reports_in, answers, self._reader)):
                concerned = subject(report.rated)
                with self.task.database.writing_in_bulk() as session:
                    lock_file_cases(session)
                    open_case_once(session, report, concerned)

    def subjects(self, term: str, course: CourseRow | None = None) -> Callable[[Rated], Subject]:
        """The source names who brought the file, since they may be accusing a colleague."""
        staff = self.task.staff
        source = f"{self.task.options['file_name']}（{staff.name}）"
        with self.task.database.reading() as session:
            directory = directory_of(session)
        return lambda rated: (
            Subject.of(course, source)
            if course and not rated.is_named
            else subject_of(rated, directory, source, term, staff.departments)
        )

    @contextmanager
    def finishing(
        self, stored: Sequence[Stored], replaced: str | None = None, **outcome: object
    ) -> Iterator[Session]:
        """Show the lessons at once or, if another task has brought any of them, start over."""
        task, parts = self.task, [each.part for each in stored]
        is_changeable = bool("account" in outcome and self.file.account.columns)
        try:
            with task.finishing(b"", is_changeable=is_changeable, **outcome) as session:
                lock_file_cases(session)  # which also keeps two imports apart
                if replaced:
                    take_down(session, task.staff, replaced)
                if any(map(EarlierImports(session, task.staff, parts).repeated_by, parts)):
                    raise tasks.Outdated
                yield session
                reveal(session, stored)
        except tasks.Outdated:
            for each in stored:
                erase_hidden_lesson(task.database, each.lesson_id)
            raise
        for part in parts:
            with task.database.writing_in_bulk() as session:
                keep_standing(session, part.course.id)

    @cached_property
    def _reader(self) -> OpinionReader:
        return at_low_priority(partial(reader_in_use, self.settings))  # for its threads too

    def _in_turns(self, said: Sequence[WrittenComment]) -> Iterator[Sequence[WrittenComment]]:
        for at in range(0, len(said), COMMENTS_AT_A_TIME):
            yield (some := said[at : at + COMMENTS_AT_A_TIME])
            self._read_count += len(some)
            self.task.report(READING_SHARE * self._read_count / self._total)


def _into_course(work: _Import) -> None:
    task, account = work.task, work.file.account
    earlier = task.options.get("earlier", {})  # the outcome of an import that this one replaces
    replaced, sheets = earlier.get("lesson_id"), list(account.sheets)
    with task.database.reading() as session:
        course = course_for(session, task.staff, task.options["course_id"])
        own = about_course(directory_of(session), list(work.file.groups), course)
        part = Part([course], [group for group in work.groups if group.rated in own])
        first = EarlierImports(session, task.staff, [part], replaced).repeated_by(part)
    others = [group for group in work.groups if group.rated not in own]
    if not own:
        raise BadInput(
            "No row is surely about this course and its teacher. The file names: {names}. Correct "
            "those columns, or have the quality office import it for the whole school.",
            names="; ".join(each.name for each in others[:NAMES_SHOWN])
            + "…" * (len(others) > NAMES_SHOWN),
        )
    _check_lesson(work.said(part.groups))
    if others:
        work.screen(others, work.subjects(course.term, course))
        note = Message.of(
            "Left out {count:,} comment(s) that are not surely about this course and its teacher. "
            "They were checked for reports of harm, which go to the case handlers.",
            count=sum(group.count for group in others),
        )
        account = replace(account, notes=(note, *account.notes))
    if first:
        with task.finishing(repeats=first):
            return
    # The same sheet is a repeat, in whichever way it has been read.
    known = earlier["checksums"] if earlier.get("read") == sheets else []
    stored = work.store(part, known)
    outcome = {"lesson_id": stored.lesson_id, "checksums": [part.checksum, *known], "read": sheets}
    with work.finishing([stored], replaced, **outcome, account=asdict(account)) as session:
        lesson = session.get_one(LessonRow, stored.lesson_id)
        audit.record(session, task.staff, audit.Action.IMPORT_COMMENTS, lesson)
    if replaced:
        erase_hidden_lesson(task.database, replaced)
        task.database.scrub()


def _into_school(work: _Import) -> None:
    task = work.task
    with task.database.reading() as session:
        answers = Answers.of(dict(each.split("=", 1) for each in task.options["agreed"]))
        plan = plan_of(session, task.staff, work.groups, answers)
    for part in plan.parts:
        _check_lesson(work.said(part.groups))
    left_out = [match.group for match in plan.missed]
    work.screen(left_out, work.subjects(plan.term or ""))
    stored = list(map(work.store, plan.parts))
    counts = {"lessons": len(stored), "left_out": sum(group.count for group in left_out)}
    with work.finishing(stored, None, **counts) as session:
        record_picks(session, task.staff, plan)
        subject = f"{task.options['title']} ({len(stored)})"
        audit.record(session, task.staff, audit.Action.IMPORT_COMMENTS, subject)


def _read_file(task: tasks.Task) -> GroupedComments:
    options = task.options
    groups, account = comment_groups_in(
        *task.file,
        column=options["column"],
        uses={int(number): Use(use) for number, use in options.get("uses", {}).items()},
        sheet=options.get("sheet"),
        hidden_rows=options.get("hidden_rows", False),
    )
    said = [comment for comments in groups.values() for comment in comments]
    if len(said) > MAX_FILE_COMMENTS:
        raise TooLarge("An import holds at most {limit:,} comments.", limit=MAX_FILE_COMMENTS)
    _check_length(said, MAX_FILE_CHARACTERS)
    terms = {rated.term for rated in groups}
    if len(terms) == 1 and not is_term(*terms):  # such as 第一学期, which says no more than none
        groups = {rated._replace(term=""): comments for rated, comments in groups.items()}
    return GroupedComments(groups, account)


def _check_lesson(said: Sequence[WrittenComment]) -> None:
    if len(said) > MAX_COMMENTS_PER_LESSON:
        raise TooLarge("A lesson holds at most {limit:,} comments.", limit=MAX_COMMENTS_PER_LESSON)
    if len(longest := max((each.text for each in said), key=len)) > MAX_TEXT_CHARACTERS:
        raise TooLarge(
            "The comment “{start}…” is over {limit:,} characters.",
            start=longest[:12],
            limit=MAX_TEXT_CHARACTERS,
        )
    _check_length(said, MAX_LESSON_CHARACTERS)


def _check_length(said: Sequence[WrittenComment], limit: int) -> None:
    if sum(len(each.text) for each in said) > limit:
        raise TooLarge("An import holds at most {limit:,} characters. Split the file.", limit=limit)
