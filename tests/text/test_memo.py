from kesheng.text import memo


def test_a_full_memo_still_answers_and_grows_no_more(monkeypatch):
    monkeypatch.setattr(memo, "MAX_ENTRIES", 2)
    lengths = memo.Memo(len)
    assert [lengths[word] for word in ("好", "很好", "非常好")] == [1, 2, 3]
    assert list(lengths) == ["好", "很好"]
