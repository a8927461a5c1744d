import pytest

from kesheng.speech.scoring import count_errors


@pytest.mark.parametrize(
    ("said", "heard", "errors"),
    [
        ("老师讲得很好。", "老師, 講得很好", 0),
        ("二〇二四年的三十五个人", "2024年的35个人", 0),
        ("百分之五十的ＰＰＴ", "50%的ppt", 0),
        ("讲得不好", "讲得好", 1),
        ("思政课", "私政科啊", 3),
        ("太差了", "", 3),
    ],
)
def test_only_what_was_misheard_counts(said, heard, errors):
    assert count_errors(said, heard) == errors
