import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.errors import BadInput
from kesheng.opinion.aspects import BUNDLED_ASPECTS, Aspects
from kesheng.opinion.model import BUNDLED_MODEL, OpinionModel
from kesheng.opinion.reader import OpinionReader, bundled_reader

LAB = '[aspects.lab]\r\nlabel = "实验"\r\ntopics = "實驗，示波器、 MATLAB"\r\n'


@pytest.fixture(scope="module")
def model():
    return OpinionModel.load(BUNDLED_MODEL)


def load(folder, text, encoding="utf-8"):
    path = folder / "aspects.toml"
    path.write_bytes(text.encode(encoding))
    return Aspects.load(path)


@pytest.mark.parametrize(
    ("text", "aspects", "teaching"),
    [
        ("思路很清晰，但是作业太多了", {"clarity": "positive", "workload": "negative"}, "mixed"),
        ("思路很清晰，就是空调太冷了", {"clarity": "positive", "room": "negative"}, "positive"),
        ("话筒坏了，根本听不清", {"room": "negative"}, "neutral"),
        ("根本听不清，话筒坏了", {"room": "negative"}, "neutral"),
        ("投影仪太暗了看不清PPT", {"room": "negative"}, "neutral"),
        ("投影太暗，课件看不清", {"room": "negative"}, "neutral"),
        ("空调坏了，老师也很差", {"room": "negative"}, "negative"),
        ("空调太冷，照本宣科", {"room": "negative", "clarity": "negative"}, "negative"),
        ("老师只会对着屏幕念稿", {"clarity": "negative"}, "negative"),
        ("电脑的原理讲得很乱", {"clarity": "negative"}, "negative"),
        ("教室气氛很沉闷", {"interaction": "negative"}, "negative"),
        ("老师语宿太快", {"pace": "negative"}, "negative"),
        ("作业什么时候交？", {}, "neutral"),
    ],
)
def test_aspects_have_their_own_sentiment_and_the_room_is_not_teaching(text, aspects, teaching):
    comment = bundled_reader().read(text)
    assert {each.aspect: each.sentiment for each in comment.aspects} == aspects
    assert comment.teaching == teaching


def test_every_bundled_aspect_has_labels_and_advice():
    aspects = bundled_reader().aspects
    assert [key for key, aspect in aspects.items() if not aspect.scored] == ["room"]
    for key, aspect in aspects.items():
        assert len({key, "", aspect.label, aspect.label_en, aspect.advice, aspect.advice_en}) == 6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_list_is_read_as_notepad_saves_it(tmp_path, encoding):
    (lab,) = load(tmp_path, LAB, encoding).values()
    assert (lab.label, lab.label_en, lab.scored) == ("实验", "实验", True)
    assert lab.topics == ("实验", "示波器", "matlab")


def test_a_school_decides_what_is_named_and_scored(tmp_path, model):
    reader = OpinionReader(model, aspects=load(tmp_path, LAB + "scored = false"))
    comment = reader.read("实验太无聊了")
    assert ([each.aspect for each in comment.aspects], comment.teaching) == (["lab"], "neutral")
    assert comment.model_version == reader.version != bundled_reader().version


def test_a_schools_words_fill_in_and_do_not_overrule_the_model(tmp_path):
    words = 'ignored = "实验班"\n[aspects.pace]\n[aspects.gain]\ntopics = "语速"\n'
    aspects = load(tmp_path, words + LAB + 'signs = "仪器"')
    assert aspects.of_remark("语速太快", ["pace"]) == ("pace",)
    assert aspects.of_remark("语速太差", []) == ("gain",)
    assert aspects.of_remark("实验做得太快", ["pace"]) == ("lab", "pace")
    assert aspects.of_remark("仪器讲得太快", ["pace"]) == ("pace",)
    assert aspects.of_remark("仪器太差", []) == ("lab",)
    assert aspects.of_remark("实验班太差", []) == ()


@pytest.mark.parametrize("key", ["room", "facilities"])
def test_only_the_model_says_what_is_about_the_room(tmp_path, key):
    aspects = load(tmp_path, f'{LAB}[aspects.{key}]\nscored = false\nsigns = "网络"')
    assert aspects.of_remark("网络这门课太烂了", []) == ()
    assert aspects.of_remark("实验室空调坏了", ["room"]) == (key,)


def test_lateness_keeps_its_topic_under_a_schools_own_aspect(tmp_path, model):
    (remark,) = OpinionReader(model, aspects=load(tmp_path, LAB)).read("实验课老师又迟到了").remarks
    assert (remark.aspects, remark.topic) == (("lab",), "late")


def test_labels_and_advice_leave_the_version_alone(tmp_path, model):
    bundled = BUNDLED_ASPECTS.read_text(encoding="utf-8")
    edited = load(tmp_path, bundled.replace("节奏与进度", "快慢").replace("每十五分钟", "常常"))
    assert edited["pace"].label == "快慢"
    assert OpinionReader(model, aspects=edited).version == bundled_reader().version


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "lists no aspect"),
        ("[aspects.lab]\ntopics = “实验”", "line 2.*English quotation marks"),
        ('[aspects.实验]\ntopics = "实验"', "line 1.*English letters"),
        ('[aspects.lab]\ntopic = "实验"', "aspects.lab.topic is none of .*topics"),
        ('[aspects.lab]\nlabel = "实验"', "aspects.lab needs words"),
        ("[aspects.lab]\ntopics = 3", "aspects.lab.topics must be text"),
        (LAB + 'scored = "否"', "aspects.lab.scored must be true or false"),
        ('[aspects]\nlab = "实验"', "aspects.lab must stand under a heading"),
    ],
)
def test_a_mistake_is_named_in_one_line(tmp_path, text, cause):
    with pytest.raises(BadInput, match=cause) as caught:
        load(tmp_path, text)
    assert "\n" not in str(caught.value)


@given(
    st.lists(st.sampled_from(["实验", "仪器", "c++", "ppt"]), min_size=1),
    st.text(" ，,、；;", min_size=1),
)
def test_any_usual_mark_separates_words(tmp_path_factory, words, separator):
    text = f'[aspects.lab]\nsigns = "{separator.join(words)}"'
    assert load(tmp_path_factory.getbasetemp(), text)["lab"].signs == tuple(words)
