"""Analyses done in this process, because a child takes seconds to start."""

import io
from functools import cache
from random import Random

from kesheng.classroom.evidence import library, runner, sharing
from kesheng.classroom.evidence.choices import Choices
from kesheng.classroom.evidence.work import work
from kesheng.store.analysis_schema import Kind
from kesheng.store.schema import utc_now

ITEMS = "教学态度,教学内容,教学方法"
ADDRESS = "192.0.2.77"


def responses(*groups, headings="任课教师,课程名称", count=12, answers=("很满意", "满意")):
    """A questionnaire with `count` responses for each group: its cells under `headings`."""
    random = Random(0)
    rows = [
        ",".join([ADDRESS, *group, *random.choices(answers, k=3)])
        for group in groups
        for _ in range(count)
    ]
    return "\n".join([f"来自IP,{headings},{ITEMS}", *rows]).encode("gb18030")


@cache
def _work(task, content):
    return work(task, io.BytesIO(content))


def work_off(campus):
    while claim := runner.claim_next(campus, utc_now()):
        content = b"".join(runner.uploaded_chunks(campus, claim.analysis_id))
        runner.finish(campus, claim, _work(claim.task, content))


def uploaded(campus, staff, content, course_id=None, kind=Kind.RATINGS, model_id="", **choices):
    order = library.Order(kind, course_id, Choices(**choices), model_id)
    return library.upload(campus, staff, order, "评教.csv", io.BytesIO(content))


def analysed(campus, staff, content, *place, **choices):
    analysis_id = uploaded(campus, staff, content, *place, **choices)
    work_off(campus)
    return analysis_id


def published(campus, officer, content):
    analysis_id = analysed(campus, officer, content)
    sharing.publish(campus, officer, analysis_id)
    return analysis_id


def predicted_example(campus, teacher, course_id):
    analysis_id = library.try_example(campus, teacher, Kind.PREDICTION, course_id)
    work_off(campus)
    return analysis_id
