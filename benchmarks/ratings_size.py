"""CPU time and peak memory of the whole `kesheng ratings` command, with both reports written.

python benchmarks/ratings_size.py [--times 1 10] [--xlsx]

The synthetic file has the study's size: 237,924 responses to four items, in words, in 1,326 groups.
`--xlsx` adds 问卷星's serial, time and address columns, and saves it as a workbook.
"""

import argparse
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from kesheng.tables.writing import csv_bytes, workbook_bytes

RESPONSES, GROUPS = 237_924, 1326
WORDS = np.array(["不及格", "及格", "中等", "良好", "优秀"], dtype=object)


def write_questionnaire(path: Path, count: int) -> None:
    random = np.random.default_rng(0)
    group_count = max(1, count * GROUPS // RESPONSES)
    groups = random.permutation(count) % group_count
    mood = random.normal(4.1, 0.4, group_count)[groups] + random.normal(0, 0.5, count)
    points = (mood[:, None] + random.normal(0, 0.6, (count, 4))).round().clip(1, 5).astype(int)
    header = ["教师", "课程", "学期", "教学态度", "教学内容", "教学方法", "课外辅导"]
    rows = [
        [f"教师{group // 6}", f"课程{group // 3}", f"202{group % 3}年秋", *answers]
        for group, answers in zip(groups.tolist(), WORDS[points - 1].tolist(), strict=True)
    ]
    if path.suffix == ".csv":
        path.write_bytes(csv_bytes([header, *rows]))
        return
    header = ["序号", "提交答卷时间", "所用时间", "来源", "来自IP", *header]
    for serial, row in enumerate(rows, 1):
        moment = time.strftime("%Y/%m/%d %H:%M:%S", time.gmtime(1_750_000_000 + serial))
        address = f"10.{serial >> 16}.{serial >> 8 & 255}.{serial & 255}"
        row[:0] = serial, moment, f"{10 + serial % 90}秒", "微信", address
    path.write_bytes(workbook_bytes({"问卷": [header, *rows]}))


def cpu_seconds_and_peak_mb(path: Path) -> tuple[float, float]:
    command = [sys.executable, "-m", "kesheng", "ratings", path, "--json", "--output", path.parent]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    cpu_seconds = peak_bytes = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak_bytes = max(peak_bytes, process.memory_info().rss)
            cpu_seconds = sum(process.cpu_times()[:2])
        time.sleep(0.01)
    if process.wait():
        sys.exit("The analysis failed.")
    return cpu_seconds, peak_bytes / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--xlsx", action="store_true")
    arguments = parser.parse_args()
    first_seconds = None
    for times in arguments.times:
        with TemporaryDirectory() as folder:
            path = Path(folder, "ratings.xlsx" if arguments.xlsx else "ratings.csv")
            write_questionnaire(path, RESPONSES * times)
            seconds, peak_mb = cpu_seconds_and_peak_mb(path)
        first_seconds = first_seconds or seconds
        print(
            f"{RESPONSES * times:9,} responses: {seconds:5.1f} s of CPU "
            f"({seconds / first_seconds:.1f} times the first), {peak_mb:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
