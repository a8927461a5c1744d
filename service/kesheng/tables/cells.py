"""What a single cell looks like: a heading, a figure or a sentence."""

import re

from kesheng.tables.table import fold

# A heading is made of these words alone: 对本课程的意见 is one, and 没有意见 is not.
_HEADING_WORDS = """
    评价 评论 评语 评教 点评 意见 建议 反馈 留言 感想 感受 看法 心得 体会 内容 文本 文字 正文 句子
    备注 回答 答案 原文 详情 学生 同学 学员 用户 教师 老师 课程 课堂 教学 课后 任课 授课 主观 开放
    其他 其它 总体 综合 具体 改进 姓名 名称 昵称 学号 工号 序号 编号 班级 学院 院系 专业 年级 学期
    性别 时间 日期 提交 答卷 来源 评分 得分 分数 总分 成绩 星级 等级 标签 情感 类别 类型 结果 列表
    汇总 问题
    text comment feedback review content opinion suggestion remark response answer sentence message
    evaluation note student teacher instructor course class user your name id date time score rating
    star grade label sentiment group
""".split()  # noqa: SIM905
_WORD = f"(?:{'|'.join(_HEADING_WORDS)})s?"
_JOINER = r"(?:[您你对本该此这门节的和与及或者题人名项_/、&-]|and|or)"
_NUMBERING = r"(?:q|第)?\d+题?[、.:)]?"
_HEADING = re.compile(
    rf"(?:{_NUMBERING})?{_JOINER}*(?:{_WORD}{_JOINER}*)+\d*(?:[(\[【].*[)\]】])?[:*]?|q\d+|第\d+题"
)
_QUESTION = re.compile(
    rf"(?:{_NUMBERING})?(?:"
    r"请[您你]?(?:写|填|谈|留下|提出|对|简|描述|评价).*(?:评价|意见|建议|看法|感受|收获|想法)"
    r"|(?:对.{1,12})?[您你](?:对|认为|觉得|还?有|最|希望).*(?:评价|意见|建议|看法|什么|哪|如何|怎么样)"
    r"|(?:what|how)(?:do|did|would|could)you|any(?:other)?(?:comments|suggestions))"
)
_FIGURE = re.compile(
    r"[-+]?[\d.][\d\s.,:/%年月日时分秒钟星TZ+-]*|[A-Za-z]{1,3}\d{4,}|(?:https?:)?//\S+|\S+@\S+"
)
_SENTENCE_MARK = re.compile(
    r"[，。！,!…很太挺不没了吧啊呀好棒差懂得]|非常|喜欢|希望|感谢|谢谢|有点|有趣|无聊|清楚|清晰|认真|收获|受益"
    r"|(?i:\b(?:the|is|was|too|very|not|good|great|bad|boring)\b)"
)
_PLACEHOLDER = re.compile(
    r"(?i)[(（](?:空|跳过|未填写?)[)）]|[-—/\\]*|#?n/?a|null|nan|#(?:value!|ref!|name\?|div/0!)"
    r"|.{0,3}(?:没有|未)填写(?:评价|评论)(?:内容)?[。!！]?"
)
_NUMBER = re.compile(r"[-+]?\d{1,9}(?:[.,]\d+)?(?:e[-+]?0?\d)?")
_MAX_HEADING_LENGTH = 100


def is_heading(cell: str) -> bool:
    """Tell whether these words name a column or put a form's question."""
    return len(cell) <= _MAX_HEADING_LENGTH and (
        bool(_HEADING.fullmatch(fold(cell))) or is_question(cell)
    )


def is_question(cell: str) -> bool:
    return bool(_QUESTION.match(fold(cell[:_MAX_HEADING_LENGTH])))


def is_figure(cell: str) -> bool:
    """Tell whether a cell is a number, date, duration, id or address."""
    return len(cell) <= 200 and bool(_FIGURE.fullmatch(cell))


def is_sentence(cell: str) -> bool:
    return bool(_SENTENCE_MARK.search(cell)) and not is_figure(cell)


def number_in(cell: str) -> float | None:
    """Read a small number, however it is spelled: 4, 4.0, 4,0, ４ or 4E+00."""
    text = fold(cell).replace("−", "-").lstrip("'")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def category_in(cell: str) -> str:
    """Give a category one spelling, whether it is a number or a word: 4.0 is 4, and A is a."""
    number = number_in(cell)
    return fold(cell) if number is None else f"{number:g}"


def is_placeholder(cell: str) -> bool:
    """Tell whether a cell is blank, or stands for a blank as (空) and N/A do."""
    return bool(_PLACEHOLDER.fullmatch(cell))
