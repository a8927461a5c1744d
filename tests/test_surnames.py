from kesheng.surnames import COMMON_SURNAMES, SURNAMES, UNMISTAKABLE_SURNAMES


def test_each_surname_is_listed_once_by_how_surely_it_marks_a_name():
    assert len(set(SURNAMES)) == len(SURNAMES)
    tiers = UNMISTAKABLE_SURNAMES, COMMON_SURNAMES, SURNAMES
    assert [sum(each in tier for tier in tiers) for each in "王高蓝好"] == [3, 2, 1, 0]
