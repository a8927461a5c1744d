from kesheng import ratings, reports
from tests.ratings.sheets import ITEMS, analysed, labelled, points

HEADER = ["教师", "开课单位", "课程性质", "教学班", "选课人数", *ITEMS]


def school(**ranking):
    rows = labelled(["少", "理学院", "理论", 1, 30], [[5] * 4] * 4)
    rows += labelled(["未知", "理学院", "理论", 1, ""], [[5] * 4] * 9)
    rows += labelled(["两班", "理学院", "理论", 1, 20], points(8))
    rows += labelled(["两班", "理学院", "理论", 2, 20], points(8))
    for at, mean in enumerate([4.4, 4.4, 4.4, 2.9]):
        rows += labelled([f"理{at}", "理学院", "理论", 1, 50], points(40, mean, at))
    for at in range(2):
        rows += labelled([f"验{at}", "工学院", "实验", 1, 8], points(4, seed=at))
    return analysed(HEADER, rows, k=1, ranking=ratings.Ranking(**ranking))


def test_a_rank_needs_a_response_rate_and_is_among_courses_of_one_kind():
    analysis = school()
    groups = {each.name: each for each in analysis.groups}
    assert {name: it.unranked for name, it in groups.items() if not it.place} == {
        "少": "low response rate",
        "两班": "low response rate",
        "未知": "few responses",
    }
    assert [groups[f"理{at}"].place.band for at in range(4)] == [1, 1, 1, 2]
    assert (groups["验0"].place.of, groups["验0"].place.among) == (2, "实验")
    assert {each.name for each in analysis.teachers.results[-3:]} == {"少", "两班", "未知"}
    # A rank between two would tell the colleague's score.
    assert ratings.own_results(analysis, teacher="验0").terms[0].place is None
    assert sum(ratings.own_results(analysis, teacher="理0").peers.bands.values()) == 4
    own = ratings.own_report(ratings.own_results(analysis, teacher="少"))
    assert "参评率不足" in reports.html_fragment(own)


def test_the_school_chooses_the_rate_and_the_peers():
    groups = school(min_rate_percent=10, within=("department", "size")).groups
    assert {each.name: each.place.among for each in groups if each.name in ("两班", "理0")} == {
        "两班": "理学院 · 30 人及以下",
        "理0": "理学院 · 31–60 人",
    }


def test_a_department_has_a_total_and_a_report_that_names_no_other():
    analysis = school()
    totals = {each.name: (each.groups, each.count) for each in analysis.departments}
    assert totals == {"理学院": (7, 189), "工学院": (2, 8)}
    page = reports.html_fragment(
        ratings.department_report(ratings.department_results(analysis, "工学院"))
    )
    assert "验0" in page
    assert "理0" not in page
    assert "得分 =" in page
