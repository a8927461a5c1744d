"""Hide what would tell a teacher who wrote a comment."""

import re
from collections.abc import Iterator

from kesheng.surnames import DOUBLE_SURNAMES, SURNAMES, UNMISTAKABLE_SURNAMES
from kesheng.text.normalize import normalize

Span = tuple[int, int]

MIN_NUMBER_DIGITS = 7  # the shortest telephone number

_SURNAME = f"(?:{'|'.join(DOUBLE_SURNAMES)}|[{SURNAMES}])"
_ONLY_SURNAME = f"[{UNMISTAKABLE_SURNAMES}]"
_IN_NAME = "(?:(?![的了是我你您他她这那很不都就吗呢吧啊老觉说们课])[一-鿿])"
# These grammar words are in names too: 李想, 张和平. Past a name's second character they end it.
_GIVEN = f"(?:(?![也和在想来得]){_IN_NAME})"
_NAME = (
    f"{_SURNAME}(?!老师|教授|助教|导|[总主院校]){_IN_NAME}"
    f"(?:{_GIVEN}|{_IN_NAME}(?=$|[^一-鿿]|[我你您]|老师))?"
)
# What starts with a surname's character and is no name.
_WORD = re.compile(
    "高[中一二三年数职校分手兴度等效级质]|文[科学理化史艺章]|金融|管理|马[上原克来]|白[学听上天痴]|程[序度]|方[便法面向式言]"
    "|[江河][苏西南北]|安[徽全排静]|[陆海]军|任[何务课]|常[常见用识规年]|成[人年都绩功为长]|周[一二三四五六日末围]|农[村民学业]"
    "|简[单直洁明]|单[纯独身位片]|路[人过痴]|毕[业竟]|应[届该用试]|华[中南东北师人]|连[续着]|向[往着]|于是|何[况必]|许[多久]"
    "|曾经|余[下生]|包[括含]|关[于注心键]|严[格重肃谨]|温[柔暖故和]|康复|易[懂于学]|谢谢|石油|武[汉大术]|商[科学务]|游[戏客]"
    "|解[释决答说]|查[了资]|冷[门静]|边[听看学]|项目|车辆|党员|古[代典诗]|司法|左右|毛概|钟[爱情]|尤其|艾特|符合|宁[愿可波]"
    "|万[分一]|丛书|舒服|章节|申请|施工|胡[说乱]|唐[诗朝]|金[牌课]|顾[名问]|沙发|麻烦|迟到|费[劲解]|[苏兰郑温徐]州|甘肃"
    "|常[来想在和听看去上]|[白向]来|曾[听上在想和]|祝[福愿贺]|包容|应付|钟意|王[者牌]|张[口嘴开]|陈[述旧]|杜绝|宋[朝词]"
)
_ROLE = (
    "(?:副?班长|团支书|[一-鿿]{0,2}课代表|学委|[一-鿿]{2}委员"
    r"|[一-鿿\d]{0,3}组长|学生会[一-鿿]{0,2}[席长]|[寝宿][室舍]长)"
)
_UNIT = (
    r"(?:(?!老师|觉得|因为)[一-鿿a-z\d]){0,12}?"
    "(?:[^上下加值]班|[^高初升等]级|专业|学院|[^关联体]系|[^重]组|宿舍)"
)
_CLASS = r"[一-鿿a-z\d]{0,10}[\d一二三四五六七八九十]班"
_PAUSE = (
    r"(?=$|[^一-鿿]|[我你您]|老师|今天|这[节门堂个次]|觉得|感觉|想|希望|来自|学号|同学|[啊呀哈嗯])"
)
_I_AM = "(?:我|本人)(?:就?是|系)(?:那个)?"

_DIGIT = "[0-9零〇一幺二两三四五六七八九]"
_NUMBER = re.compile(rf"\+?{_DIGIT}(?:[ ,、-]{{0,2}}{_DIGIT})*x?")
_NOT_PERSONAL = re.compile(
    r"(?:19|20)\d\d(?:[ ,、-]+(?:19|20)\d\d)+"  # 2023-2024
    r"|(?:\d{1,3} )?(?:19|20)\d\d-\d\d?-\d\d?(?: \d\d?)?"
    r"|\d{1,3}(?:,\d{3}){1,2}|\d{1,3}-\d{1,3}(?:[ ,、]+\d{1,3}(?:-\d{1,3})?)*"  # amounts, pages
    r"|\d{1,3}(?:、\d{1,3})+"
    r"|(?!1.{10}$|[幺一]).?.?(.)\1*"  # 6666666, 2333333
    "|5201314|1314520|0?12345678?9?0?|一二三四五六七八?九?"
)
_ACCOUNT = r"(?:[a-z\d_零〇一幺二三四五六七八九-]|(?<=[a-z\d]) (?=[a-z\d]\b|\d))"
_IS = "(?:号码?|账号|地址|后.位|尾号| ?id| number)?(?:[是为:, ]|就是|is){0,4}"

# In each, the group that matched last is what gets hidden.
_DETAILS = [
    re.compile(pattern)
    for pattern in (
        r"(?<![a-z\d._+-])([a-z\d._+-]{1,64} ?(?:@|艾特| at (?=\w+ ?(?:点|dot |\.com)))"
        r" ?[a-z\d-]{1,30}(?: ?(?:\.|点| dot ) ?[a-z]{2,12}){1,4})",
        rf"(?:学号|手机号|电话|身份证|工号|尾号|座位号|student id){_IS}"
        rf"((?=[a-z]{{0,3}}{_DIGIT}{{2}}){_ACCOUNT}{{2,30}})",
        rf"(?:微信|威信|薇信|微博|扣扣|(?<![a-z])(?:qq|vx|wx|wechat)|加我?v){_IS}"
        rf"(?!app|ppt|pdf|mooc|and |or |group)({_ACCOUNT}{{5,30}})",
        r"(?<!\d)(1[3-9]\d[./]\d{4}[./]\d{4})",
        r"(wxid_[a-z\d_]+)",
        rf"(?:{_I_AM}|作为|身为)(?:你们?的|您的|[我咱]们?班的?|这门课的|{_UNIT}的?)?"
        rf"({_ROLE}(?:{_NAME}{_PAUSE})?)",
        r"(?:my name is|my name's|call me) ([a-z]+(?: (?!and\b|i\b|the\b|from\b|but\b)[a-z]+)?)",
    )
]
# After these a name is certain, so it need not start with a common surname.
_STATED_NAME = re.compile(
    "(?:我的?(?:名字|姓名|全名)(?:就?是|叫做?|为)|姓名[:是]|本人叫"
    "|我名?叫做?(?![了过他她你不的一这那上来着住苦醒好什]|同学|室友|大家))"
    rf"[ ,:]?({_NAME}|{_GIVEN}{{1,5}}·{_GIVEN}{{1,6}}"
    rf"|{_GIVEN}{{2,4}}{_PAUSE}|[a-z]{{2,20}}(?: [a-z]{{2,20}})?)"
    rf"|我姓({_SURNAME}(?:[,名]{{0,2}}叫{_IN_NAME}{_GIVEN}{{0,2}})?)"
)
_LIKELY_NAMES = [
    re.compile(pattern)
    for pattern in (
        rf"{_I_AM}(?:你的|您的)?(?:学生)?((?P<name>{_NAME})){_PAUSE}",
        # Nothing shows where this name ends, so it may take a character of the next word.
        rf"{_I_AM}(?={_ONLY_SURNAME})(?!{_NAME}{_PAUSE})((?P<name>{_NAME}))",
        rf"(?:{_I_AM}|我来自)({_UNIT}的?(?:学生)?,?(?P<name>{_NAME})){_PAUSE}",
        rf"(?<![一-鿿a-z\d])(?!我是)({_CLASS}的? ?(?P<name>{_NAME}))(?![一-鿿])",
        r"(?:[—–]|--|\bby|\bfrom|署名|学生:|[您你]的学生),?[ :]?"
        rf"((?P<name>{_NAME}))(?:敬上|留)?[ 。.!]{{0,3}}$",
        rf"[。!\n ](?={_ONLY_SURNAME})((?P<name>{_NAME}))(?<![哥姐叔师神])\s?$",
        rf"((?P<name>{_NAME})) ?敬上",
        rf"(?<![一-鿿])((?P<name>{_NAME}))[ ,:]{{0,2}}(?=学号|\d{{8}})",
    )
]


def mask(text: str) -> str:
    """Put a * for each personal character of `text`, so that offsets into it still hold."""
    characters = list(text)
    for start, end in find_personal(text):
        characters[start:end] = "*" * (end - start)
    return "".join(characters)


def find_personal(text: str) -> list[Span]:
    """Find the spans that give a number, an account or the writer's name: in order, and apart."""
    merged: list[Span] = []
    for start, end in sorted(_candidates(normalize(text))):
        if merged and start <= merged[-1][1]:
            earlier_start, earlier_end = merged.pop()
            start, end = earlier_start, max(end, earlier_end)
        merged.append((start, end))
    return merged


def _candidates(plain: str) -> Iterator[Span]:
    for number in _NUMBER.finditer(plain):
        digits = sum(map(str.isalnum, number[0]))
        if digits >= MIN_NUMBER_DIGITS and not _NOT_PERSONAL.fullmatch(number[0]):
            yield number.span()
    for pattern in (*_DETAILS, _STATED_NAME):
        for match in pattern.finditer(plain):
            yield match.span(match.lastindex or 0)
    for pattern in _LIKELY_NAMES:
        for match in pattern.finditer(plain):
            if not _WORD.match(match["name"]):
                yield match.span(1)
