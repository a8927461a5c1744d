"""Tell what an open question asks for, which gives a short answer its meaning."""

import re
from enum import StrEnum, auto
from functools import lru_cache

from kesheng.text.normalize import normalize

_MAX_QUESTION_CHARACTERS = 200


class Asks(StrEnum):
    """A question that is not neutral asks for one of these."""

    PRAISE = auto()
    FAULTS = auto()
    SUGGESTIONS = auto()


# At each place the first that matches wins, so 不满意 hides its 满意.
_WORDS = {
    "ignored": (
        r"[(【\[][^)】\]]*[)】\]]|为了?[^,]{2,20},|(?:以便|以帮助|帮助我们).*|满意程?度|喜[欢爱]程度"
        r"|would(?: you)? like to (?:add|say|share|tell)|(?:to )?help us improve|最好[能写填]"
    ),
    "neutral": (
        r"优缺点|优劣|利弊|得失|满不满意|喜不喜欢|是否(?:满意|喜欢)|(?:满意|喜欢)[^,?]{0,6}吗"
        r"|(?:评价|评论|评语|看法|感[受想]|想法|体会|心得|反馈|印象)(?:以?及|或者?|[和与、/,&])"
        r"|(?:以?及|或者?|[和与、/&])(?:评价|评论|评语|看法|感[受想]|想法|体会|心得|反馈|留言)"
        r"|(?:comments?|feedback|thoughts) ?(?:,|/|&|and|or)|(?:and|or|/) ?(?:comments|feedback)"
        r"|^(?:did|do) you (?:like|enjoy)"
    ),
    Asks.FAULTS: (
        r"不(?:太|够|是很)?(?:满意?|喜欢|好|合理|适应|认可|理想)|(?:最没有?|没有?)(?:帮助|用|收获)"
        r"|改[进善]|不足|缺[点陷]|欠[缺佳]|阻碍|妨碍|停止|[薄较]弱|弱[点项]|短[板处]|毛病|最差|讨厌|反感|失望|吐槽|槽点|批评|做得(?:更好|不够)"
        r"|(?:需要?|有?待|可以|应[该当]?|值得)(?:进一步|再)?(?:提[高升]|加强|完善|优化|调整|改)"
        r"|存在.{0,4}问题|(?:主要|最大的?)问题|improve|dislike|(?:not|n't) (?:like|enjoy|work)"
        r"|(?:like|enjoy)\w*(?: the)? least|least \w+|worst|weak|\bcons\b|(?:be|do|done) better"
        r"|needs? (?:\w+ )?(?:work|attention)|stop doing|frustrat|shortcoming|drawback|complaints"
        r"|negatives?\b|\bbad\b|\bmissing|what (?:problems|issues)|hinder"
        r"|areas? (?:for|of) (?:development|growth)"
        r"|不到位|不尽如?人意|[未没]有?(?:达到|符合).{0,3}[预期][期望待]|困扰|遗憾|负面|[需要]努力|想改变|删减"
        r"|(?:教学|课程|课堂)(?:[中上]有哪些|[中上]?的)问题"
    ),
    Asks.SUGGESTIONS: (
        r"建议|改变(?:什么|哪)|希望(?!.{0,6}(?:保持|保留))|期[望待]|suggest|recommendations|change|differently"
        r"|would(?: you)? like|start doing"
    ),
    Asks.PRAISE: (
        r"喜[欢爱]|满意|欣赏|认可|优[点势]|长处|亮点|可取|收获|受益|最[好棒]|好的(?:地方|方面)|做得好|吸引"
        r"|最有(?:帮助|用|价值|趣)|帮助最大|值得(?:肯定|表扬|推[广荐])|保[持留]|得到了?提[高升]"
        r"|\blike|enjoy|\bbest|strength|\bpros\b|favou?rite|most (?:helpful|useful|valuable)"
        r"|(?:went|work\w*|do|done|did) well|helped|(?:keep|continue) doing"
        r"|positives?\b|highlights|appreciate[d ]?(?:most|about|\?)|(?:was|is) good"
        r"|\bto keep|点赞|正面|打动|特色"
    ),
}
_WORD = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in _WORDS.items()))


@lru_cache(maxsize=1024)
def asked_by(question: str) -> Asks | None:
    """Return None for a question that is neutral or has two sides, such as 评价与建议."""
    plain = normalize(question[:_MAX_QUESTION_CHARACTERS])
    found = {word.lastgroup for word in _WORD.finditer(plain)} - {"ignored"}
    if found == {Asks.FAULTS, Asks.SUGGESTIONS}:
        return Asks.FAULTS
    return next((asks for asks in Asks if found == {asks}), None)
