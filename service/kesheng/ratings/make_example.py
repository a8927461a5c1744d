"""Write the synthetic example in 问卷星's layout: python -m kesheng.ratings.make_example"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from kesheng.ratings import EXAMPLE
from kesheng.tables.writing import Cell, csv_bytes

HEADER = [
    *(
        "序号",
        "提交答卷时间",
        "所用时间",
        "来源",
        "来自IP",
        "1、学期",
        "2、任课教师",
        "3、课程名称",
    ),
    *("4、请评价本课程：—教学态度", "4、教学内容", "4、教学方法", "4、课外辅导"),
    *("5、总体评价", "6、您的意见和建议"),
]
TERMS = {"2025年春": "2025/6/20", "2025年秋": "2025/12/26", "2026年春": "2026/6/19"}
COURSES = ["高等数学", "大学英语", "思想道德与法治", "程序设计", "大学物理"]
QUALITIES = dict(
    zip("甲乙丙丁戊己庚辛壬癸", [4.7, 4.0, 3.2, 4.6, 3.9, 4.1, 4.8, 3.1, 4.0, 4.6], strict=True)
)
ITEM_OFFSETS = np.array([0.25, 0.1, 0, -0.45])
ITEM_WEIGHTS = np.array([0.15, 0.3, 0.5, 0.05])  # in the overall grade
ANSWERS = ["很不满意", "不满意", "一般", "满意", "很满意"]
GRADES = ["不及格", "及格", "中等", "良好", "优秀"]
COMMENTS = ["(空)"] * 9 + ["讲得很清楚", "希望多一些答疑时间", "语速有点快"]


def example_rows() -> Iterator[list[Cell]]:
    random = np.random.default_rng(0)
    serial = 0
    for (step, term), (index, teacher) in product(enumerate(TERMS), enumerate(QUALITIES)):
        is_tiny_class = (step, index) == (2, 9)
        for _ in range(2 if is_tiny_class else random.integers(12, 22)):
            mood = QUALITIES[teacher] + 0.15 * (step - 1) + random.normal(0, 0.35)
            points = (mood + ITEM_OFFSETS + random.normal(0, 0.5, 4)).round().clip(1, 5).astype(int)
            if random.random() < 0.025:
                points = 6 - points  # read the scale backwards
            grade = int(np.clip(round(points @ ITEM_WEIGHTS + random.normal(0, 0.15)), 1, 5))
            serial += 1
            yield [
                serial,
                f"{TERMS[term]} 10:{random.integers(60):02}",
                f"{random.integers(15, 120)}秒",
                "微信",
                f"192.0.2.{random.integers(1, 255)}",  # a range reserved for examples
                term,
                f"教师{teacher}",
                COURSES[index % len(COURSES)],
                *("(跳过)" if random.random() < 0.01 else ANSWERS[each - 1] for each in points),
                "(空)" if random.random() < 0.05 else GRADES[grade - 1],
                COMMENTS[random.integers(len(COMMENTS))],
            ]


if __name__ == "__main__":
    EXAMPLE.write_bytes(csv_bytes([HEADER, *example_rows()]))
