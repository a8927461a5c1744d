"""Analyses done in this process, because a child takes seconds to start."""

import io
from datetime import timedelta
from random import Random
from unittest.mock import patch

from cachetools import cached
from sqlalchemy import select

from kesheng.analyses import job, library, retention, sharing
from kesheng.analyses.choices import Choices
from kesheng.analyses.work import work
from kesheng.store.analysis_schema import Kind
from kesheng.store.schema import utc_now
from tests import service_helpers

ITEMS = "教学态度,教学内容,教学方法"
ADDRESS = "192.0.2.77"
REPORT = "老师多次单独叫我去办公室，对我动手动脚，我很害怕"
DANGER = "实验室的煤气一直在漏，味道很重，没有人管"


def survey(about, *answers):
    """Each answer is in a row of its own, between a student's name and their ratings."""
    return [
        ["学号", "姓名", *about, "其他想说的话", "教学态度", "教学内容"],
        *(
            [f"2024{at:04}", "赵小雪", *about.values(), answer, "很满意", "满意"]
            for at, answer in enumerate([*answers, "无", "", "讲得很好", "这老师就是个傻逼"])
        ),
    ]


def csv(rows):
    return "\n".join(map(",".join, rows)).encode()


def responses(*groups, headings="任课教师,课程名称", count=12, answers=("很满意", "满意")):
    """A questionnaire with `count` responses for each group: its cells under `headings`."""
    random = Random(0)
    rows = [
        ",".join([ADDRESS, *group, *random.choices(answers, k=3)])
        for group in groups
        for _ in range(count)
    ]
    return "\n".join([f"来自IP,{headings},{ITEMS}", *rows]).encode("gb18030")


@cached({}, key=lambda request, content: (repr(request), content))
def _work(request, content):
    return work(request, io.BytesIO(content))


def work_off(database):
    def remembered(request, file):
        return work(request, file) if request.directory else _work(request, file.getvalue())

    with patch.object(job, "work", remembered):
        service_helpers.work_off(database)


def uploaded(database, staff, content, course_id=None, kind=Kind.RATINGS, model_id="", **choices):
    order = library.Order(kind, course_id, Choices(**choices), model_id)
    return library.upload(database, staff, order, "评教.csv", io.BytesIO(content))


def analysed(database, staff, content, *place, **choices):
    analysis_id = uploaded(database, staff, content, *place, **choices)
    work_off(database)
    return analysis_id


def stored(database, column):
    with database.reading() as session:
        return set(session.scalars(select(column)))


def pass_days(database, days):
    for _ in range(2):  # discarded, and then erased
        retention.erase_due(database, utc_now() + timedelta(days=days))


def published(database, officer, content):
    analysis_id = analysed(database, officer, content)
    sharing.publish(database, officer, analysis_id)
    return analysis_id


def predicted_example(database, teacher, course_id):
    analysis_id = library.try_example(database, teacher, Kind.PREDICTION, course_id)
    work_off(database)
    return analysis_id
