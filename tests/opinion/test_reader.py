import csv
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.opinion.classifier import Judgement
from kesheng.opinion.comment import Comment
from kesheng.opinion.grade import summarize
from kesheng.opinion.model import BUNDLED_MODEL, OpinionModel
from kesheng.opinion.reader import OpinionReader, bundled_reader
from kesheng.settings import load_settings
from kesheng.text.lexicon import ROLES

ROOT = Path(__file__).parents[2]
READINGS = {
    "positive": """
        好 这节课一点也不无聊 没有一句废话 本来以为很水，结果特别精彩 全是干货 老師講得很好👍
        没有不喜欢的地方 老师从不迟到 以前不喜欢思政课，现在觉得很有意思
        不能说不好 没什么不好的 作业不多 废话一句都没有 从没见过这么认真的老师 希望老师继续保持
        把枯燥的理论讲得很生动 讲得深入潜出
    """,
    "negative": """
        太差了 听不懂 不高兴 老师讲得不是很清楚 要是能多点互动就好了 就是个水课 全程念PPT
        这个lecture很boring 老师语宿太快 课剑做得很乱 我不觉得老师讲得好 老师讲得好快
        收获不多 案例几乎没有 让人提不起兴趣 别再拖堂了 能讲得慢一点吗 作业很难 好困
        没有比这更差的课
    """,
    "mixed": "内容很充实，不过语速有点快 老师讲得很清楚作业太多了 虽然有点难，但是收获很大",
    "neutral": """
        请问下周考试在哪个教室 作业什么时候交？ 今天中午吃什么 老师好 无 没有 asdfgh 。。。
        这门课给分高吗 食堂的菜真难吃 今天天气不错 链表怎么遍历
    """,
}


def read(text):
    return bundled_reader().read(text)


def bayes_alone():
    return load_settings(reader="naive-bayes")


def rows_of(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.mark.parametrize(
    ("text", "sentiment"), [(text, key) for key in READINGS for text in READINGS[key].split()]
)
def test_reads_what_is_meant(text, sentiment):
    assert read(text).sentiment == sentiment


def test_two_dozen_asides_do_not_move_the_score_of_ten_praises():
    asides = [
        "没什么想说的",
        "喂喂喂能听到吗",
        "中午吃啥",
        "我先走了",
        "测试一下",
        "今天好像要下雨",
        "这个怎么用啊",
        "我手机快没电了",
        "下午还有体育课",
        "今天讲的是拉格朗日中值定理",
        "快递到了还没去拿",
        "不知道说啥",
        "食堂的饭太难吃了",
        "昨晚那部电影真好看",
        "一二三",
        "下周考试在哪个教室",
        "室友打呼噜我没睡好",
        "略",
        "我说话它怎么没反应",
        "今天学了市场失灵和逆向选择",
        "周末去爬山吗",
        "同上",
        "我的伞忘带了",
        "教室有点冷",
    ]
    praises = ["老师讲得很清楚"] * 10

    alone, beside = (
        summarize([read(text)] for text in said) for said in (praises, praises + asides)
    )

    assert (len(asides), beside.count) == (24, 34)
    assert alone.score - beside.score <= 5


def test_settings_that_choose_one_encoder_share_a_reader(tmp_path):
    assert bundled_reader(load_settings(home=tmp_path, min_group=5)) is bundled_reader()


def test_the_encoder_is_given_what_was_meant_and_the_quote_is_what_was_heard():
    heard = "作业社既得恨有水平"
    comment = bundled_reader().read(heard)
    assert (comment.text, comment.sentiment) == (heard, "positive")


def test_reads_the_bundled_clips_without_having_learned_them():
    clips = [row for row in rows_of(ROOT / "audio_samples/manifest.tsv") if row["sentiment"]]
    corpus = {row["text"] for path in ROOT.glob("models/corpus/*.tsv") for row in rows_of(path)}
    assert corpus
    assert not corpus & {clip["text"] for clip in clips}
    assert [read(clip["text"]).sentiment for clip in clips] == [c["sentiment"] for c in clips]


@pytest.mark.parametrize(
    ("text", "teaching"),
    [
        *((text, "neutral") for text in ("不知道该说些什么", "喂喂能听到吗", "中午吃啥")),
        *((text, "neutral") for text in ("昨晚熬夜了今天好困", "教室太远了跑过来累死")),
        *((text, "positive") for text in ("之前讲得太快，今天好多了", "老师很好也没那么多作业")),
        *((text, "negative") for text in ("真棒，又是自学成才的一天呢", "这也能叫讲得清楚吗")),
        *(
            (text, "negative")
            for text in ("第三周交的作业到现在还没发下来", "我不是觉得难，我是觉得无聊")
        ),
    ],
)
def test_reads_classroom_talk(text, teaching):
    assert read(text).teaching == teaching


@pytest.mark.parametrize(
    ("text", "teaching", "only_wishes"),
    [
        ("讲得特别好，建议多点互动", "positive", True),
        ("建议多点互动", "negative", True),
        ("讲得特别好，希望把空调修一下", "positive", False),
        ("讲得太无聊了，建议多点互动", "negative", False),
    ],
)
def test_a_wish_is_not_a_complaint(text, teaching, only_wishes):
    assert (read(text).teaching, read(text).only_wishes) == (teaching, only_wishes)


def test_degree_shows_in_polarity():
    falling = ["非常好", "很好", "还行", "要是再慢一点就好了", "很差", "太差了"]
    polarities = [read(text).polarity for text in falling]
    assert polarities == sorted(set(polarities), reverse=True)
    assert read("特别无聊").polarity < read("有点无聊").polarity < 0


def test_concerns_come_with_the_reading():
    assert read("老师性骚扰女生").concerns == ("harassment",)
    assert read("老师讲得很好").concerns == ()


def test_another_classifier_can_judge_the_clauses():
    class Grumbler:
        def judge(self, clauses):
            return [Judgement(clause, 0.1, 0.8, [0.0] * len(clause.words)) for clause in clauses]

        def digest(self):
            return b"grumbler"

    model = OpinionModel.load(BUNDLED_MODEL)
    comment = OpinionReader(model, classifier=Grumbler(), settings=bayes_alone()).read("太棒了")
    assert (comment.sentiment, comment.confidence) == ("negative", pytest.approx(0.72))
    assert comment.model_version != bundled_reader().version


def test_evidence_keeps_a_negator_with_its_word_and_quotes_the_original():
    evidence = read("😀 這節課一點也不無聊，但是語速太快").evidence
    signs = {each.text: each.weight > 0 for each in evidence}
    assert signs["一點也不無聊"] is True
    assert signs["太快"] is False


def test_polarity_is_zero_only_when_nothing_is_known():
    assert bundled_reader(bayes_alone()).read("qzxv").polarity == read("").polarity == 0
    question = read("作业什么时候交？")
    assert question.sentiment == "neutral"
    assert question.polarity != 0


@pytest.mark.parametrize("reader", ["encoder", "naive-bayes"])
@given(text=st.lists(st.sampled_from([*ROLES, *"，。 ？\n课"]) | st.text(max_size=2)).map("".join))
def test_any_text_gives_a_consistent_comment(reader, text):
    comment = bundled_reader(load_settings(reader=reader)).read(text)
    assert comment.text == text
    assert Comment.model_validate_json(comment.model_dump_json()) == comment
    assert all(text[each.start : each.end] == each.text for each in comment.evidence)
    edges = [edge for each in comment.remarks for edge in (each.start, each.end)]
    assert edges == sorted(edges)
    kinds = {each.kind for each in comment.remarks}
    assert bool(kinds & {"praise", "improvement"}) == (comment.sentiment in ("positive", "mixed"))
    assert bool(kinds & {"complaint", "suggestion"}) == (comment.sentiment in ("negative", "mixed"))
    signs = [comment.polarity, *(each.weight for each in comment.evidence)]
    if comment.sentiment == "positive":
        assert min(signs) > 0
    if comment.sentiment == "negative":
        assert max(signs) < 0
    if comment.sentiment == "neutral":
        assert (comment.aspects, comment.evidence, comment.teaching) == ((), (), "neutral")


def test_the_weights_make_the_decision_and_the_version():
    model = OpinionModel.load(BUNDLED_MODEL)
    swapped = replace(model, feature_count=model.feature_count[[1, 0, 2]])
    alone, blended = OpinionReader(swapped, settings=bayes_alone()), OpinionReader(swapped)
    assert alone.read("太差了").sentiment == "positive"
    assert blended.read("太差了").confidence < read("太差了").confidence
    readers = alone, blended, bundled_reader(), bundled_reader(bayes_alone())
    assert len({reader.version for reader in readers}) == 4


def test_naive_bayes_alone_needs_no_encoder(tmp_path):
    reader = bundled_reader(load_settings(reader="naive-bayes", models=tmp_path))
    comment = reader.read("思路很清晰，就是作业太多了")
    assert [(each.kind, each.aspects) for each in comment.remarks] == [
        ("praise", ("clarity",)),
        ("complaint", ("workload",)),
    ]
    assert reader.read("老师性骚扰女生").concerns == ("harassment",)
    assert list(tmp_path.iterdir()) == []


def test_reading_in_bulk_is_reading_one_by_one():
    texts = [text for each in READINGS.values() for text in each.split()] + ["", " ", "好" * 300]
    assert list(bundled_reader().read_many(texts)) == list(map(read, texts))


def test_threads_share_one_reader():
    texts = READINGS["mixed"].split() * 20
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: id(bundled_reader()), range(8)))) == 1
        assert list(pool.map(read, texts)) == list(map(read, texts))


def test_the_bundled_model_is_under_25_megabytes():
    assert sum(path.stat().st_size for path in BUNDLED_MODEL.iterdir()) < 25_000_000
