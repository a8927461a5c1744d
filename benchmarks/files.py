"""How time and memory grow with a file: at a usual size, and at ten times that.

python -m benchmarks.files [--kinds comments ratings timetable learning] [--scale 1]

Each kind of table goes as CSV and as xlsx through its command, and through its page on a running
server. Time runs from the start or the upload to the result. Memory is the peak of the process that
does the work. It fails if either grows more than 11 times. The files are synthetic, and comments
are read with naive Bayes alone, or the encoder's time would hide the file's.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks.load_rig import Site, new_site
from benchmarks.ratings_size import RESPONSES, write_questionnaire
from benchmarks.writes import talk
from kesheng.learning.examples import TARGET
from kesheng.learning.examples.synthetic import course
from kesheng.tables.writing import Cell, csv_bytes, workbook_bytes

TIMES, MAX_GROWTH = 10, 11
MIN_ROWS = 40  # fewer students train no model


class Kind(NamedTuple):
    usual_rows: int
    write: Callable[[Path, int], None]
    page: str
    command: Sequence[str] = ()


class Cost(NamedTuple):
    seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s {self.peak_mb:5.0f} MB"


def save(path: Path, header: Sequence[Cell], rows: Iterable[Sequence[Cell]]) -> None:
    table = [header, *rows]
    path.write_bytes(csv_bytes(table) if path.suffix == ".csv" else workbook_bytes({"表": table}))


def write_comments(path: Path, count: int) -> None:
    rows = ((n, f"{n % 9}班", f"第{n}次课，{text}") for n, text in enumerate(talk(count), 1))
    save(path, ["序号", "班级", "意见和建议"], rows)


def write_timetable(path: Path, count: int) -> None:
    rows = ((f"课程{count}-{n}", f"教师{n // 5}", f"t{n // 5}", "理学院", 60) for n in range(count))
    save(path, ["课程名称", "教师姓名", "工号", "开课单位", "选课人数"], rows)


def write_records(path: Path, count: int) -> None:
    columns = course(count, seed=1)
    save(path, list(columns), zip(*columns.values(), strict=True))


TRAIN = "predict", "train", "--target", TARGET, "--model-file", "model.json", "--output", "."
# Ten times the usual size is the most that a lesson and a timetable may hold, and the study's.
KINDS = {
    "comments": Kind(500, write_comments, "/courses/{course_id}/comments", ["analyze"]),
    "ratings": Kind(
        RESPONSES // TIMES, write_questionnaire, "/analyses/ratings", ["ratings", "--output", "."]
    ),
    "timetable": Kind(5000, write_timetable, "/office/courses"),
    "learning": Kind(2000, write_records, "/analyses/training", TRAIN),
}


def cost_of(succeeds: Callable[[], bool], parent: psutil.Process) -> Cost:
    """The work must be done by a new child of `parent`."""
    started_s, peak_bytes, others = time.perf_counter(), 0, parent.children()
    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(succeeds)
        while not working.done():
            for child in set(parent.children()).difference(others):
                with suppress(psutil.NoSuchProcess):
                    peak_bytes = max(peak_bytes, child.memory_info().rss)
            time.sleep(0.02)
    if not working.result():
        sys.exit("The file was refused.")
    return Cost(time.perf_counter() - started_s, peak_bytes / 1e6)


def by_command(kind: Kind, path: Path) -> Cost:
    def succeeds() -> bool:
        ended = subprocess.run(
            [sys.executable, "-m", "kesheng", *kind.command, path],
            cwd=path.parent,
            env=os.environ | {"KESHENG_HOME": str(path.parent), "KESHENG_READER": "naive-bayes"},
            capture_output=True,
            check=False,
        )
        if ended.returncode:
            sys.stderr.buffer.write(ended.stderr)
        return ended.returncode == 0

    return cost_of(succeeds, psutil.Process())


def by_page(site: Site, kind: Kind, path: Path) -> Cost:
    course_id = site.call("POST", "/api/v1/courses", json={"name": path.stem})["id"]
    page, file = kind.page.format(course_id=course_id), (path.name, path.read_bytes())
    upload = partial(site.submit, site.officers_browser(), page, file, target=TARGET)
    return cost_of(upload, site.server)


def compare(name: str, suffix: str, scale: float) -> float:
    """Return the largest growth."""
    kind, growths = KINDS[name], []
    rows = max(MIN_ROWS, round(kind.usual_rows * scale))
    with TemporaryDirectory() as folder, new_site(reader="naive-bayes") as site:
        paths = {count: Path(folder, f"{count}.{suffix}") for count in (rows, TIMES * rows)}
        for count, path in paths.items():
            kind.write(path, count)
        site.serve("--no-workers")
        ways = {"command": by_command} if kind.command else {}
        for way, measure in (ways | {"page": partial(by_page, site)}).items():
            usual, large = (measure(kind, path) for path in paths.values())
            growths += large.seconds / usual.seconds, large.peak_mb / usual.peak_mb
            print(
                f"{name:10}{suffix:5}{way:8}{rows:7,} rows {usual} |{TIMES * rows:8,} {large} |"
                f" time {growths[-2]:4.1f} times, memory {growths[-1]:4.1f} times",
                flush=True,
            )
    return max(growths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the usual sizes")
    options = parser.parse_args()
    growths = [compare(name, it, options.scale) for name in options.kinds for it in ("csv", "xlsx")]
    if max(growths) > MAX_GROWTH:
        sys.exit(f"Time or memory grew more than {MAX_GROWTH} times.")


if __name__ == "__main__":
    main()
