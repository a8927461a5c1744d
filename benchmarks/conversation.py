"""What questions cost a class and its teacher, and how soon a bell opens a school's lessons.

python -m benchmarks.conversation [--parts answers reading bell] [--postgres]

All go through the real server. Answers are model-written. For Linux, with the development extras.
"""

import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median
from zoneinfo import ZoneInfo

from sqlalchemy import func, select

from benchmarks.load_rig import Lesson, Site
from benchmarks.writes import POST_EVERY_S, NewSite, run, talk
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses import bells, terms
from kesheng.store.schema import LessonRow
from tests.timetable_helpers import imported

COURSES = 2000


def seconds(step: Callable[[], object]) -> float:
    started_s = time.perf_counter()
    step()
    return time.perf_counter() - started_s


def ask(site: Site, lesson: Lesson, kind: str) -> str:
    asked = {"text": "这门课你最希望改变的一点是什么？", "kind": kind}
    return str(site.call("POST", f"/api/v1/lessons/{lesson.id}/questions", json=asked)["id"])


def post_s(site: Site, lesson: Lesson, text: str, question: str | None = None) -> float:
    path, body = f"/api/v1/join/{lesson.join_code}/comments", {"text": text, "question": question}
    return seconds(partial(site.call, "POST", path, json=body))


def answers(site_with: NewSite) -> Iterator[str]:
    with site_with() as site:
        site.serve("--no-workers")
        lesson = site.open_lesson()
        question = ask(site, lesson, "scale")
        taps_s = [post_s(site, lesson, str(1 + n % 5), question) for n in range(2000)]
        comment_s = median(post_s(site, lesson, text) for text in talk(100))
    early_ms, late_ms = (1000 * median(some) for some in (taps_s[:100], taps_s[-100:]))
    yield f"a tap takes {early_ms:.1f} ms among the first 100, and {late_ms:.1f} ms near 2,000"
    yield f"a typed comment takes {1000 * comment_s:.1f} ms"


def reading(site_with: NewSite) -> Iterator[str]:
    with site_with() as site:
        site.serve("--no-workers")
        for count in (40, 41, 600):  # the first also loads what grouping needs
            lesson = site.open_lesson()
            question, path = ask(site, lesson, "open"), f"/api/v1/lessons/{lesson.id}"
            for number, text in enumerate(talk(count)):
                post_s(site, lesson, f"{text}{number}", question)
            site.call("POST", f"{path}/close")
            first_s, next_s = (
                seconds(partial(site.call, "GET", f"{path}/questions")) for _ in "12"
            )
            yield f"{count} open answers are first read in {first_s:.2f} s, and then {next_s:.2f} s"


def bell(site_with: NewSite) -> Iterator[str]:
    """A student of another course posts five times a second."""
    with site_with() as site:
        zone = f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"  # where it is noon: no class is at night
        now = datetime.now(ZoneInfo(zone))
        meeting = f"{now - timedelta(minutes=1):%Y-%m-%d %H:%M}-{now + timedelta(minutes=4):%H:%M}"
        rows = (f"课程{n},教师{n},{n},{meeting}" for n in range(COURSES))
        imported(site.database, "\n".join(["课程名称,教师姓名,工号,上课时间", *rows]))
        site.serve("--no-workers")
        lesson, posts_s, opened_s = site.open_lesson(), [], []
        with site.database.reading() as session:
            term = terms.current_term(session)
        monday = now.date() - timedelta(days=now.weekday())
        typed = {"first_monday": str(monday), "bells": "1 08:00-08:45", "is_on": "on"}
        bells.save_times(site.database, COMMAND_LINE, term, typed | {"time_zone": zone})
        opened = 0
        while opened < COURSES:
            posts_s.append(post_s(site, lesson, "老师讲得很清楚"))
            time.sleep(POST_EVERY_S)
            with site.database.reading() as session:
                opened = session.scalars(select(func.count()).where(LessonRow.is_scheduled)).one()
            opened_s += [time.perf_counter()] if opened else []
    yield f"{COURSES:,} lessons open within {opened_s[-1] - opened_s[0]:.0f} s of the first"
    yield f"the slowest post takes {1000 * max(posts_s[1:]):.0f} ms, at most 1,000"


if __name__ == "__main__":
    run(__doc__, answers, reading, bell)
