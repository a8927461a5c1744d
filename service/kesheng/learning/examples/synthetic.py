"""Invent a course's students. Run this module to write the example files again."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from kesheng.learning.examples import LAST_TERM, TARGET, THIS_TERM
from kesheng.tables.writing import csv_bytes

TASKS = 20


def course(students: int, seed: int, tasks_set: int = TASKS) -> dict[str, list[str]]:
    """Invent an export's columns once `tasks_set` tasks were due, with the term's final marks."""
    random = np.random.default_rng(seed)
    effort, ability, talk = random.normal(size=(3, students))
    effort = np.where(random.random(students) < 0.15, effort / 2 - 1.8, effort)
    section = np.arange(students) * 3 // students
    luck = random.normal(0, 3.5, students) + 1.5 * (section - 1)
    mark = np.clip(35 + 50 * expit(1.3 * effort + 1.6) + 4 * ability + luck, 0, 100)

    progress = tasks_set / TASKS
    done = random.binomial(tasks_set, expit(1.3 + 1.2 * effort))
    minutes = random.gamma(30 * progress, 22 * expit(0.6 + effort))
    posts = random.poisson(progress * np.exp(1.4 + 0.4 * effort + 0.5 * talk))
    visits = random.poisson(progress * 70 * np.exp(0.35 * effort + random.normal(0, 0.2, students)))
    quiz = np.clip(76 + 5 * effort + 8 * ability + random.normal(0, 4, students), 0, 100)
    return {
        "序号": [str(number + 1) for number in range(students)],
        "学生姓名": [f"示例{number + 1:03}" for number in range(students)],
        "学号": [f"0{seed}{number + 1:05}" for number in range(students)],
        "性别": random.choice(["男", "女"], students).tolist(),
        "班级": [f"{number + 1}班" for number in section],
        "任务完成数": [f"{count}/{tasks_set}" for count in done],
        "任务点完成百分比": [f"{count / tasks_set:.0%}" for count in done],
        "视频观看时长": [f"{each:.1f}分钟" for each in minutes],
        "讨论数": list(map(str, posts)),
        "章节学习次数": list(map(str, visits)),
        "章节测验平均分": [f"{each:.1f}" for each in quiz],
        TARGET: [f"{each:.1f}" for each in mark],
    }


def export(columns: Mapping[str, Sequence[str]]) -> bytes:
    """Return a CSV file laid out as 学习通 does it."""
    titles = [["学生学习情况统计"], ["课程：示例课程（合成数据，学生均为虚构）"]]
    return csv_bytes([*titles, list(columns), *zip(*columns.values(), strict=True)])


def examples() -> tuple[bytes, bytes]:
    """Return last term's export with its marks, and this term's from half-way."""
    last_term, this_term = course(180, seed=24), course(48, seed=25, tasks_set=9)
    last_term[TARGET][17] = last_term[TARGET][101] = "缺考"
    this_term["章节测验平均分"][5] = ""
    this_term["视频观看时长"][11] = "41小时5分"
    del this_term[TARGET]
    return export(last_term), export(this_term)


if __name__ == "__main__":
    for path, content in zip((LAST_TERM, THIS_TERM), examples(), strict=True):
        path.write_bytes(content)
