import io

import pytest
from sqlalchemy import delete, select
from xlsxwriter import Workbook

from kesheng.accounts.staff import Staff
from kesheng.analyses import batches, library, screening
from kesheng.analyses.choices import Choices
from kesheng.analyses.job import ANALYZE
from kesheng.cases import from_files
from kesheng.cases.handling import list_cases
from kesheng.courses.catalogue import course_named
from kesheng.store.analysis_schema import AnalysisRow, Kind, PartRow, Stage
from kesheng.store.job_schema import JobRow
from kesheng.store.schema import CourseRow, UserRow
from kesheng.tables.writing import workbook_bytes
from kesheng.worker.sweep import requeue
from tests.analysis_helpers import (
    DANGER,
    REPORT,
    analysed,
    csv,
    pass_days,
    stored,
    survey,
    uploaded,
    work_off,
)
from tests.servers import on_both_back_ends
from tests.service_helpers import Worker, add_staff, waiting_jobs

MATHS = survey({"任课教师": "王芳", "课程名称": "数学"}, REPORT, DANGER, REPORT)


@pytest.fixture
def root(database):
    return add_staff(database, "root", "administrator")


def cases_for(database, staff):
    return list_cases(database, staff)[0]


def words_for(database, staff):
    return sorted(entry.text for case in cases_for(database, staff) for entry in case.entries)


@on_both_back_ends
def test_a_report_becomes_one_case_however_often_its_file_comes(database, root):
    analysed(database, root, csv(MATHS))
    course_named(database, add_staff(database, "王芳"), "数学")
    analysed(database, root, csv(MATHS), items=("教学态度",))
    assert words_for(database, root) == sorted([REPORT, DANGER])

    analysed(database, root, csv(survey({"任课教师": "李明", "课程名称": "数学"}, REPORT)))

    cases = [case.row for case in cases_for(database, root)]
    assert sorted(case.teacher_name for case in cases) == ["李明", "王芳", "王芳"]
    assert all(case.alert_at and case.concerns for case in cases)
    assert "answers" not in stored(database, PartRow.name)


def test_reading_again_adds_the_cases_of_a_new_sheet_and_repeats_none(database, root):
    other = survey({"任课教师": "李明", "课程名称": "物理"}, DANGER)
    book = workbook_bytes({"甲": survey({"任课教师": "王芳", "助教": "张伟"}, REPORT), "乙": other})
    analysis_id = analysed(database, root, book, sheet="甲")
    assert words_for(database, root) == [REPORT]

    for revision, form in enumerate([{"use-4": "teacher"}, {"sheet": "乙"}]):
        library.read_again(database, root, analysis_id, revision, form)
        work_off(database)

    assert words_for(database, root) == sorted([REPORT, DANGER])


def test_a_report_in_a_hidden_row_is_read(database, root):
    file = io.BytesIO()
    with Workbook(file) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(survey({}, REPORT)):
            sheet.write_row(at, 0, row)
        sheet.set_row(1, options={"hidden": True})

    analysed(database, root, file.getvalue())

    assert words_for(database, root) == [REPORT]


def test_no_report_waits_for_the_answer_to_a_question_or_for_readable_ratings(database, root):
    unrated = [row[:-2] for row in survey({"任课教师": "李明"}, REPORT)]
    analysis_id = analysed(database, root, workbook_bytes({"甲": MATHS * 2, "乙": unrated * 3}))
    assert library.entry(database, root, analysis_id).row.stage is Stage.ASKING
    assert words_for(database, root) == sorted([REPORT, REPORT, DANGER])

    library.answer(database, root, analysis_id, ["乙"])
    with Worker(database, kinds=[ANALYZE]) as worker:
        worker.run_next()

    entry = library.entry(database, root, analysis_id)
    assert entry.outcome.has_open_answers
    assert not entry.has_unread_answers


def test_reading_goes_on_in_turns_after_a_failure_and_a_deletion(database, root, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_CHARACTERS", 1)
    monkeypatch.setattr(screening, "TURN_S", 0)
    monkeypatch.setattr(from_files, "PIECE_CHARACTERS", 30)
    letter = "今天上课讲了第三章。" * 3 + DANGER
    analysis_id = uploaded(database, root, csv(survey({}, REPORT, letter)))
    with Worker(database) as worker:
        worker.run_next()
        assert library.entry(database, root, analysis_id).has_report
        worker.run_next()
        assert library.entry(database, root, analysis_id).has_unread_answers
        assert len(waiting_jobs(database)) == 1
    with database.writing() as session:
        session.execute(delete(JobRow))  # as after its last attempt
    library.delete(database, root, analysis_id)
    pass_days(database, 2)

    requeue(database)
    work_off(database)

    pass_days(database, 2)
    assert words_for(database, root) == sorted([REPORT, letter])
    assert stored(database, AnalysisRow.id) == set()


def test_nobody_whom_a_row_may_mean_reads_its_case(database, root):
    people = {"1001": "王芳", "1002": "王芳", "1003": "李明", "1004": "张伟"}
    staff = {number: add_staff(database, number, "counsellor") for number in people}
    with database.writing() as session:
        for user in session.scalars(select(UserRow).where(UserRow.username.in_(people))):
            user.name = people[user.username]
        for number, name, section in [
            ("1001", "数学", "1班"),
            ("1001", "数学", "2班"),
            ("1003", "数学", "2班"),
            ("1004", "物理", ""),
        ]:
            taught = {"name": name, "section": section, "teacher_id": staff[number].user_id}
            session.add(CourseRow(**taught, term="2024-2025-2", department="理学院"))
    with database.reading() as session:
        staff = {number: Staff.of(session.get(UserRow, it.user_id)) for number, it in staff.items()}
    kept_from = {
        ("王芳", "01002", "英语"): {"1002"},
        ("王 芳", "", "化学"): {"1001", "1002"},
        ("王芳", "1001", "数学"): {"1001", "1002", "1003"},
        ("李明老师、张伟", "", "体育"): {"1003", "1004"},
        ("李明", "1004", "美术"): {"1003", "1004"},
        ("张伟伟", "", "物理"): {"1004"},
        ("", "1003", "音乐"): {"1003"},
        ("", "", "物理"): {"1004"},
    }
    rows = [[*about, "2025春", f"{REPORT}。{at}"] for at, about in enumerate(kept_from)]

    analysed(database, root, csv([["教师", "工号", "课程", "学期", "意见"], *rows]))

    read = {number: words_for(database, person) for number, person in staff.items()}
    assert {
        tuple(row[:3]): {number for number in staff if row[-1] not in read[number]} for row in rows
    } == kept_from
    named = {case.row.teacher_name for case in cases_for(database, staff["1001"])}
    assert named >= {"张伟伟", "张伟"}


def test_the_example_makes_no_case(database, root):
    order = library.Order(Kind.RATINGS, None, Choices())
    library.upload(database, root, order, "示例.csv", io.BytesIO(csv(MATHS)), is_example=True)
    work_off(database)
    assert cases_for(database, root) == []
