"""What a column's heading says of it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import StrEnum

from kesheng.tables.rating_words import word_in
from kesheng.tables.table import fold


class Topic(StrEnum):
    """Each value is what a report calls such a column."""

    TEACHER = "教师"
    STAFF_NUMBER = "教师工号"
    DEPARTMENT = "开课单位"
    COURSE = "课程"
    COURSE_CODE = "课程代码"
    YEAR = "学年"
    TERM = "学期"
    OVERALL = "总评"
    TOTAL = "合计或排名"
    BACKGROUND = "背景信息"
    COMMENT = "文字意见"


_TEACHER = "(?:任课|授课|主讲|上课|被评价?|评价|指导)?的?(?:教师|老师|教员)"
_COURSE = "(?:所学|所选|所上|所修|被评|评价)?的?(?:课程|科目)"
# Registrars' systems also head columns with pinyin initials, such as JSXM for 教师姓名.
_TOPICS = {
    Topic.TEACHER: rf"{_TEACHER}的?(?:姓名|名称?|名字)?|被评人|任课人|授课人"
    r"|(?:teacher|instructor|lecturer|professor)(?:name)?|instr|jsxm",
    Topic.STAFF_NUMBER: rf"{_TEACHER}(?:工?号|编号|代码|id)|教?职?工号|教工号"
    r"|(?:teacher|instructor|lecturer|staff)(?:id|no|number|code)|jgh|(?:js)?zgh",
    Topic.DEPARTMENT: r"(?:开课|教师所[在属]|教师)(?:单位|学院|院系|部门)",
    Topic.COURSE: rf"{_COURSE}(?:名称?)?|(?:course|subject|module)(?:name|title)?|kcmc",
    Topic.COURSE_CODE: r"课程?(?:号|代码|编号|编码|id)|course(?:id|code|no|number)|class",
    Topic.YEAR: r"(?:开课)?(?:学年度?|年度|年份)|(?:academic|school)?year|xn",
    Topic.TERM: r"(?:开课|评教|评价)?(?:学年度?)?学期(?:名称)?|(?:academic)?term|semester|xq",
    Topic.OVERALL: r"(?:对.{1,12}?)?(?:总体|整体|综合|总)(?:评价|评定|满意度|印象|评分)"
    r"(?:等级|结果)?(?:如何)?"
    r"|总评(?:等级)?|(?:评价|评定|综合)?等级|评价结果|overall(?:grade|rating|satisfaction)?|grade",
    Topic.TOTAL: r"总得?分|合计|总计|平均得?分|平均值|均分|(?:综合|加权)?得分|排名|名次"
    r"|total(?:score)?|sum|average|mean|rank",
    Topic.BACKGROUND: r"(?:学生)?(?:所[在属学])?的?(?:性别|年级|年龄|民族|专业|学院|院系|系别"
    r"|班级|教学班|校区"
    r"|政治面貌|生源地|籍贯|学历|职称|学分|.{0,2}[学课]时数?|周次|绩点|(?:课程|学生)(?:类[别型]|性质))(?:名称)?"
    r"|.{0,4}(?:人数|次数)|(?:期[中末]|考试|平时|预期)?成绩|是否(?:重修|必修|选修)|有效标[记志]"
    r"|(?:所[在属])?的?(?:(?:学习)?小组|分?组|班级?|教学班|行政班|座位?|宿舍|教室)(?:[别次名]|[编序]?号)?"
    r"|第几[组班]|(?:group|team|section|class|seat|room)(?:id|no|number)|team|seat|room"
    r"|sex|gender|age|major|dept|department|college|section|group|credits?|gpa|attendance"
    r"|status|progress|finished|duration|回复类型|进度|已完成|持续时间|满分值?|权重|weight|campus"
    r"|分发渠道|qrecaptchascore|distributionchannel|用户语言|userlanguage|(?:location)?(?:lat|long)itude|[经纬]度",
    Topic.COMMENT: r".*(?:意见|建议|留言|评语|备注)|comments?|suggestions?|remarks?",
}
_PATTERNS = {topic: re.compile(pattern) for topic, pattern in _TOPICS.items()}

_NUMBERING = re.compile(
    r"(?i)\s*(?:(?:q|第|[(（])?\s*\d+\s*题?\s*(?:[、)）]|[.．:：](?!\d))|q?\d+\s|[①-⑳])\s*"
)
_NUMBERED = re.compile(r"\d+[、.:)_-]|(?:q|t|v|item|question|第|题目?|问题|指标|评价项)_?\d+")
_PROMPT = re.compile(
    r"^(?:请?(?:选择|填写|输入|问(?!题)))?(?:[您你]的?)?(?:本次)?(?:所?要(?=评))?"
    r"|\(.*\)|\[.*\]|【.*】|(?:是|为|是谁)?[:*?]*$|[_.-]"
)
_STUDENT = re.compile(
    r"(?:学生)?学号|学生(?:姓名|编号|id)|身份证号?码?|student(?:id|no|number|name)|xh"
)
_RESPONDENT = re.compile(
    r"(?:答卷|答题人|答题者|受访者|被试|评价人|评教人|用户|学员)(?:[编序账]?号|id)|学工号|学号/工号|openid"
    r"|(?:respondent|response|submission|participant|user)(?:id|no|number)|respondent|participant"
)
_PERSON = re.compile(
    r"(?:学生|学员)?姓名|学生|(?:答题|填写|填表|提交|评价|评教)[人者]|用户名|student(?:name)?|username"
    r"|(?:电子)?邮箱|email(?:address)?"
)
_QUESTION = re.compile(
    r"(?:题目|问题|(?:评价|评教|测评|考核|[一二三]级)?指标|评价项目?|题项)(?:名称|内容|文本|标题|[编序]?号|代码|id)"
    r"|题[目干号项]|(?:评价|评教|测评|考核|[一二三]级)?指标项?|(?:评价|评教|测评|调查|评分)(?:项目?|维度|要素)"
    r"|(?:question|item|criterion|indicator)(?:text|title|name|id|no|number|code)?|criteria|variable"
)
_MAYBE_QUESTION = re.compile(r"问题|项目|维度|方面|statement|aspect|dimension|attribute")
_CLASS = re.compile(r"班|年级|class|section")
_SECTION = re.compile(r"教学班(?:名称|[编代]?[号码])?|上课班级|课序号|section|class")
_SIZE = re.compile(
    r"(?:选课|应参?评|应到|班级|学生|教学班|上课|修读|课程|课堂)(?:学生|总)?(?:人数|规模)|选课学生数|总人数"
    r"|classsize|enrol+(?:ment|ed)"
)
_KIND = re.compile(r"课程(?:性质|类[别型]|属性)(?:名称)?|course(?:type|kind|category)|kcxz")
_PERSONAL = re.compile(
    r"联系|电话|手机|微信|qq|邮箱|姓名|名字|学号|宿舍|寝室|住址|地址|籍贯|家乡|来自"
    r"|专业|班级|学院|phone|mail|name|address"
)
_OPINION = re.compile(r"意见|建议|看法|评价|感[受想]|想说|改进|收获|喜欢|希望|优点|不足")
_ANSWER = re.compile(
    r"(?:学生|所选|题目|指标|单项)?(?:答案|回答|作答|选项|得分|评分|打分|分数|分值)(?:内容|文本|结果|值)?"
    r"|(?:评价|评教)?(?:结果|等级)|(?:answer|response|rating|score|choice)(?:text|value)?|value"
)
_RATED = re.compile(r"评分|打分|评价|满意|态度|内容|方法|效果|分数|rating|score|satisf")
_FULL_MARKS = re.compile(r"满分为?:?(\d{1,3})(?!\.?\d)|\((\d{1,3})分制?\)")
_RANGE = re.compile(r"(?<![\d.q第])([01])分?(?:[-~—–到至]|to)(\d{1,3})(?=[分星),;]|points)")
_CODE = r"(?:\d{1,3}|[a-e](?![a-z]))"
_LEGEND = re.compile(rf"(?<![\da-z])({_CODE})分?(?:=|表示|代表|为|:|-)([^\d,;、()=]+)")
# 1-5代表…, or 1、2、3分别表示…: the first code, the last, and the words that follow.
_RUN_LEGEND = re.compile(
    rf"(?<![\da-z])({_CODE})分?(?: ?(?:[-~—–到至]|to) ?|(?:[、,]{_CODE}){{1,8}}[、,])({_CODE})"
    r"分?[, ]?(?:分?别|依次)?(?:=|表示|代表|对应|[为是:从由]){1,3}(?=([^\d()]{1,200}))"
)
_BETWEEN_WORDS = re.compile(r"[、,;/~—–到至→\"“”-]| to |(?<![ -~]) ")


def topic_of(heading: str) -> Topic | None:
    words = _words(heading)
    if _SIZE.fullmatch(words) or _KIND.fullmatch(words):
        return Topic.BACKGROUND
    return next((topic for topic in Topic if _PATTERNS[topic].fullmatch(words)), None)


def item_name(heading: str) -> str:
    """Strip a heading's number, and the stem that 问卷星 puts before a matrix's first row."""
    numbering = _NUMBERING.match(heading)
    if numbering is None:
        return heading
    row = heading[numbering.end() :].rpartition("—")[2].strip()
    return row[len(_numbering(row)) :] or heading


def stems(headings: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Give each heading the words that open its question, and say whether that is a matrix.

    A matrix's later rows repeat the question's number, or have their own, or have none.
    """
    matrix, question, row = None, "", ""
    firsts = {"": ""}
    for heading in headings:
        number = _numbering(heading).strip()
        stem, dash, rest = heading.rpartition("—")
        if dash:
            matrix, question, row = stem, number, _numbering(rest)
        elif number and number != question:
            if not (row and _follows(number, row)):
                matrix = None
            row = number
        yield (firsts.setdefault(number, heading), False) if matrix is None else (matrix, True)


def is_numbered(heading: str) -> bool:
    return bool(_NUMBERED.match(fold(heading)) or _numbering(heading))


def names_a_student(heading: str) -> bool:
    return bool(_STUDENT.fullmatch(_words(heading)))


def names_a_respondent(heading: str) -> bool:
    """Tell whether a column holds the ids of students, or of their responses."""
    is_id = names_a_student(heading) and not names_a_person(heading)
    return is_id or bool(_RESPONDENT.fullmatch(_words(heading)))


def names_a_person(heading: str) -> bool:
    return bool(_PERSON.fullmatch(_words(heading)))


def names_a_question(heading: str) -> bool:
    return bool(_QUESTION.fullmatch(_words(heading)))


def may_name_a_question(heading: str) -> bool:
    """问题 heads a form's questions, and also the problems that students write of."""
    return bool(_MAYBE_QUESTION.fullmatch(_words(heading)))


def names_a_class(heading: str) -> bool:
    return topic_of(heading) is Topic.BACKGROUND and bool(_CLASS.search(_words(heading)))


def names_a_section(heading: str) -> bool:
    """A 教学班 is one of a course's classes, where 班级 may be the student's own."""
    return bool(_SECTION.fullmatch(_words(heading)))


def names_a_size(heading: str) -> bool:
    """参评人数 is how many answered, and no class's size."""
    return bool(_SIZE.fullmatch(_words(heading)))


def names_a_kind(heading: str) -> bool:
    return bool(_KIND.fullmatch(_words(heading)))


def asks_who(heading: str) -> bool:
    words = _words(heading)
    return bool(_PERSONAL.search(words)) and not _OPINION.search(words)


def names_an_answer(heading: str) -> bool:
    return not is_numbered(heading) and bool(_ANSWER.fullmatch(_words(heading)))


def sounds_rated(heading: str) -> bool:
    return bool(_RATED.search(fold(heading)))


def stated_range(heading: str) -> tuple[int, int] | None:
    """Read the range in 教学态度(20分) or 请打分(0-10). 5分 and 7分制 are points, from 1."""
    text = fold(heading)
    if (found := _RANGE.search(text)) and int(found[2]) > 2:
        return int(found[1]), int(found[2])
    if ends := _legend_ends(heading):
        return ends
    marks = [int("".join(each)) for each in _FULL_MARKS.findall(text)]
    top = marks[0] if marks else 0
    if top < 2 or (top <= 10 and len(set(marks)) > 1):  # 差(2分), 好(4分) is a legend
        return None
    return int(top == 5 or (top < 10 and "分制" in text)), top


def low_is_best(heading: str) -> bool | None:
    """Read a legend such as 1=非常满意, 1表示最低 or 1-5代表差到好, if the heading has one."""
    text = _legend_text(heading)
    code_of: dict[bool, str] = {}
    for first, last, words in _RUN_LEGEND.findall(text):
        said = [each for each in map(_is_good, _BETWEEN_WORDS.split(words)) if each is not None]
        if said:
            code_of |= {said[0]: first, said[-1]: last}
    if len(code_of) == 2:
        return code_of[True].zfill(3) < code_of[False].zfill(3)
    for code, meaning in _LEGEND.findall(_RUN_LEGEND.sub(" ", text)):
        is_good = _is_good(meaning)
        if is_good is not None and code not in "234bcd":
            return is_good == (code in ("0", "1", "a"))
    return None


def _legend_text(heading: str) -> str:
    return re.sub(r"\s*=\s*", "=", unicodedata.normalize("NFKC", heading).casefold())


def _legend_ends(heading: str) -> tuple[int, int] | None:
    """Read the range in 1=很差，7=很好 or in 1-7代表很差到很好."""
    text = _legend_text(heading)
    codes = [code for first, last, _ in _RUN_LEGEND.findall(text) for code in (first, last)]
    legend = _LEGEND.findall(_RUN_LEGEND.sub(" ", text))
    sides = {code: side for code, meaning in legend if (side := _is_good(meaning)) is not None}
    if len(set(sides.values())) == 2:
        codes += sides
    numbers = [int(code) for code in codes if code.isdecimal()]
    return (
        (min(numbers), max(numbers)) if numbers and min(numbers) <= 1 < max(numbers) - 1 else None
    )


def _numbering(heading: str) -> str:
    found = _NUMBERING.match(heading)
    return found[0] if found else ""


def _follows(number: str, last: str) -> bool:
    """Tell whether a numbering is the next after `last`, and is written alike."""
    return fold(number) == re.sub(r"\d{1,9}", lambda each: str(int(each[0]) + 1), fold(last))


def _is_good(meaning: str) -> bool | None:
    word = word_in(meaning.split()[0] if not meaning.isascii() and meaning.split() else meaning)
    level = word.level if word else 0
    if level > 3 or meaning == "高" or meaning.startswith(("最好", "最高", "最满意", "best")):
        return True
    if 0 < level < 3 or meaning == "低" or meaning.startswith(("最差", "最低", "最不", "worst")):
        return False
    return None


def _words(heading: str) -> str:
    """2、请选择您的任课教师： becomes 任课教师."""
    return _PROMPT.sub("", fold(item_name(heading)[:200]))
