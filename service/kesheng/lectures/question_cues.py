"""Cut a passage into clauses, and describe those that may ask something to the classifier.

After changing anything here, train again: see models/questions/README.md.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

# Like-sounding spellings. Each keeps its length, so that places in the text stay true.
_MISHEARD = {
    "[甚神][么麼]|什[末莫摸]|神马": "什么",
    "[喂位未围味](?=什么)": "为",
    "(?:(?<![什怎那这多要])么|(?<![干妈姑大舅发芝全局肉])[妈麻])(?!\\w)": "吗",
    "(?<!\\w)哪(?=么|我们|你们|大家|这|现在|今天|接下来|如果)": "那",
    "[呐捏](?!\\w)": "呢",
    "那(?=[位个]同学(?:能|来|愿意|可以|知道))|(?<=[^就正也]是)那(?=一[年个种])": "哪",
}
# Without punctuation, a clause still ends at a particle or a tag, and before an answer.
_CLAUSE = re.compile(
    r"(?=\w)(?:[^，。！？；：、,;?!\s]|、|(?<=[a-zA-Z0-9]) | (?=[a-zA-Z0-9]))+?"
    r"(?:(?<=[吗呢吧])|(?<=对不对|好不好)[啊呀呢]?|(?=[，。！？；：,;?!]|(?<![是就])因为|$)"
    r"|(?<![a-zA-Z0-9])(?=\s(?![a-zA-Z0-9])))"
)
# Nearly every question has one of these. So have many statements.
_CUE = re.compile(
    r"(?P<why>为什么|为啥|为何|凭什么|凭啥|干[嘛吗])"
    r"|(?P<how>怎么?样?|咋|如何)"
    r"|(?P<what>什么|啥|(?<![任几])何)"
    r"|(?P<which>谁|哪(?!怕)(?:(?!$)|(?<=[在去到从]哪)))"
    r"|(?P<amount>多少|几(?![乎何率])|(?<![很许好太更最不众增较么得越])多[大长久远高快重宽深厚])"
    r"|(?P<whether>(?P<verb>[^\W不一])\w?[不没](?P=verb)|难道|[是能可]否|有(?P<had>\w)无(?P=had))"
    r"|(?P<choice>还是)"
    r"|(?P<call>(?:你|同学|[男女]生|个人|那位|组|请)\w{0,5}?"
    r"(?:说|讲|回答|解释|补充|谈|试|举|读|翻译|总结|概括|分享)(?![了过得的是])"
    r"|你上?来|^(?:说|讲|谈)(?:说|讲|谈|一下))"
    r"|(?P<particle>(?:[吗呢吧嘛么马不]|没有?|来着)(?=[啊呀]?$))"
    r"|(?P<blank>(?:是|等于|叫做?|(?<!\w)得|该选)$)"
)
# A clause that is only this is a filler.
TAG = re.compile("(?:对不对|是不是|好不好|[对是好][吧吗])[啊呀]?")
# Words that play one part, so that what is learned of one holds for the rest.
_ROLES = {
    "know": "知道|晓得|明白|清楚|懂|理解|了解|记得|记住|忘|确定|想到|想象|发现",
    "tell": "告诉|解释|说明|介绍|讲|交代|描述|表示|反映|代表|演示|展示|回答|规定|记录|写",
    "study": "研究|讨论|探讨|分析|考察|关[心注]|判断|检[查验]|验证|衡量|[计估]算|测|查|看|比较",
    "depend": "取决|决定|在于|关键|重要|影响|有关|关系|根据|至于|关于",
    "whatever": "不管|无论|不论|甭管|随便|任凭|别管",
    "if": "如果|要是|假如|假设|万一|一旦|只要|换成",
    "not": "没|不|别",
    "all": "都|也",
    "class": "大家|同学|你们|各位",
    "think": "想一?想|想一下|想过|思考|猜|回忆|回想|算一?算|算一下|说一?说|觉得|认为|请问",
    "quote": "问(?!题)|[他她我人就会]说|心想|[就在会]想|琢磨|^老师",
    "past": "当[时年初]|那会|那时|以前|去年|昨天|上次|后来",
    "later": "下[次节周]|后面|以后|待会|回去|课后",
    "turn": "^(?:好|所以)?(?:那(?![个些种时里])|可是?(?![以能])|但是?)",
    "press": "到底|究竟",
    "reply": "^(?:因为|原因|答案|[对嗯哎]$|没错|很好|其实|就是|当然|显然|肯定|首先|第一|主要)",
    "this": "^这",
    "number": "^[一两二三四五六七八九十百零负\\d]+\\w{0,2}$",
    "reason": "区别|不同|不一样|原因|理由|意思|意味|影响|特点|[好坏]处|作用|办法"
    "|后果|[想看]法|感|启",
}
_ROLE = re.compile("|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items()))
_GOVERNING = "|".join(_ROLES[role] for role in ("know", "tell", "study", "depend"))
# Turns of phrase, with each cue written as @. Training decides what each is a sign of.
_SHAPES = {
    "denied": "(?:没有?|不|别)\\w{0,2}@",
    "any": "@\\w{0,5}(?:都|也(?![就许]))",
    "paired": "@.*就|@.*@",
    "governed": f"(?:{_GOVERNING}|{_ROLES['whatever']}|问|就是|的是).*@",
    "governed just before": f"(?:{_GOVERNING}).?@",
    "invited": f"(?:{_ROLES['think']}|你们?说|大家[说看]|问题是|问大家).*@",
    "announced": "(?:我|咱)们?.{0,6}(?:来|先|再|就|要|给).*@|^(?:今天|下面|接下来).*@",
    "subject": "@.{0,10}(?:的(?:问题|原因|时候|话)|取决|决定|重要|无所谓|关系|就[行是知]|[要得]看)",
    "last": "@\\w?[啊呀呢的了]?$",
    "first": "^(?:那么?|所以|但是?|可是?)?@",
    "you": "(?:你|大家|同学).*@",
    "we": "我.*@",
    "exclaimed": "(?:多么?|真|太|这么|那么).*[啊呀了]$",
    "rhetorical": "(?:不就?是|不就|不也|不都|这不|何必|怎么可能).*@$",
    "still": "(?:但|不过|其实|最[后终]|结果|我们|大家|觉得).{0,3}@|@(?:很|比较|挺|要|得|有|一样)",
    "judged": "(?:[说做算写答][的得]|[说做想算]法|答案|结论|这样\\w?)@$",
    "either": "(?:是|到底|应该|[选用]).+@.",
}
# How the talk goes on, at the first clause that has no cue.
_SEQUELS = {
    "remark": "这[个些是才都就]|那是|只?[跟与和].*关|.*(?:都|也[没不是]|还[没不]|取决|[要得]看"
    "|再[讲说])|(?:我们|你)?就(?!是)|反正",
    "answer": "因为|原因|答案|[对嗯哎好]$|没错|很好|其实|就是|当然|显然|肯定|首先|第一|主要|应该"
    "|不(?:[能是会行对用]|一定|可以)\\w?$|\\w{0,2}[一两二三四五六七八九十百零\\d]+\\w{0,2}$",
    "prompt": ".{0,5}(?:想一?想|想一下|思考|猜|举个?手|讨论)",
    "tag": TAG.pattern,
}
_NEAR_CHARACTERS = 12


class Clause(NamedTuple):
    start: int
    end: int
    words: str
    mark: str  # the punctuation after it, if any


def clauses_of(text: str, pauses: Sequence[int] = ()) -> list[Clause]:
    text = "".join(character.lower()[0] for character in text).replace("?", "？")
    for heard, meant in _MISHEARD.items():
        text = re.sub(heard, meant, text)
    return [
        Clause(*match.span(), match[0].replace(" ", ""), text[match.end() : match.end() + 1])
        for start, end in pairwise([0, *pauses, len(text)])
        for match in _CLAUSE.finditer(text, start, end)
    ]


def may_ask(clause: Clause) -> bool:
    is_cued = clause.mark == "？" or _CUE.search(clause.words)
    return bool(is_cued) and not TAG.fullmatch(clause.words)


def features(clauses: Sequence[Clause], index: int) -> set[str]:
    """Describe a clause by its cues, by the words around each, and by its neighbours."""
    clause = clauses[index]
    words = clause.words
    before = clauses[index - 1].words if index and clauses[index - 1].mark != "。" else ""
    following = clauses[index + 1 : index + 4] if clause.mark != "。" else []
    after = following[0].words if following else ""
    sequel = next((each.words for each in following if not may_ask(each)), "")
    cues = list(_CUE.finditer(words))
    kinds = [str(cue.lastgroup) for cue in cues[:3]] or ["none"]
    ending = words[-1] if words[-1] in "吗呢吧嘛" else ""
    shape = _CUE.sub("@", words)
    signs = [
        *(f"shape {name}" for name, wording in _SHAPES.items() if re.search(wording, shape)),
        *(f"sequel {name}" for name, wording in _SEQUELS.items() if re.match(wording, sequel)),
        *_roles("earlier", "".join(each.words for each in clauses[max(0, index - 3) : index])),
        *_roles("before", before),
        *_roles("after", after),
        f"before {_size(before)}",
        f"after {_size(after)}",
        f"sequel {_size(sequel)}",
        f"before asks {bool(_CUE.search(before))}",
        f"after asks {bool(_CUE.search(after))}",
        f"echo {any(a + b in words for a, b in pairwise(after))}",
    ]
    return {
        "bias",
        f"length {_size(words)}",
        f"mark {clause.mark == '？'}",
        f"cues {' '.join(kinds)} {ending}",
        *(trait for cue in cues for trait in _around(cue, words)),
        *(f"{group} {sign}" for sign in signs for group in ("any", kinds[0], f"ending {ending}")),
        *(f"before ends {before[-size:]}" for size in (1, 2, 3)),
        *(f"after starts {after[:size]}" for size in (1, 2, 3)),
        *_grams("in", f"^{words}$", 3),
        *_grams("before", before[-_NEAR_CHARACTERS:], 2),
        *_grams("after", after[:_NEAR_CHARACTERS], 2),
    }


def _around(cue: re.Match[str], words: str) -> Iterator[str]:
    head, tail = words[: cue.start()], words[cue.end() :]
    kind = cue.lastgroup
    traits = [
        "",
        *(f"left {('^' + head)[-size:]}" for size in (1, 2)),
        *(f"right {(tail + '$')[:size]}" for size in (1, 2)),
        f"head {_size(head)}",
        f"tail {_size(tail)}",
        f"repeated {cue[0] in head + tail} {'就' in words}",
        *_roles("head", head),
        *_roles("tail", tail),
    ]
    yield from (f"{name} {trait}" for trait in traits for name in (kind, cue[0]))
    if kind not in ("particle", "call", "blank"):
        yield from traits
        yield from _grams("head", head[-_NEAR_CHARACTERS:], 2)
        yield from _grams("tail", tail[:_NEAR_CHARACTERS], 2)


def _roles(place: str, words: str) -> Iterator[str]:
    return (f"{place} is {match.lastgroup}" for match in _ROLE.finditer(words))


def _grams(place: str, words: str, longest: int) -> Iterator[str]:
    for size in range(1, longest + 1):
        yield from (f"{place}:{words[at : at + size]}" for at in range(len(words) - size + 1))


def _size(words: str) -> int:
    return len(words).bit_length()
