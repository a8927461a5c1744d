"""What a question's words say of its answers: that they are facts, or that more is not better."""

import re
import unicodedata

_YOU = "[你您]"
# A question that offers kinds has no scale, even if it asks what was most satisfying.
_KINDS = re.compile(
    rf"多选|排序题|[请按].*排序|{_YOU}.*哪|哪.*[?]|最(?:喜欢|满意|希望|需要)的"
    r"|^which\b|all that apply|\brank (?:the|these)\b"
)
_FACT = re.compile(
    r"几[次个年天门节点]|第几|大几|多少|多久|多长时间|是否(?:重修|必修|选修|为|是)"
    rf"|{_YOU}.*(?:什么|所在|来自|每[周天月]|[预复自]习|出勤|缺[课勤]|逃课|得知|是否[曾有].*过)"
    r"|(?:性别|年级|年龄|年份|校区|学院|院系|生源地?|身份|学历|层次|类[别型]|性质|原因|目的|动机|渠道"
    rf"|属于|因为|途径|频[率次]|次数|时长|出勤率|到课率|排名|绩点|区间|阶段|打算|地点"
    rf"|(?:学习|[预复自]习|花费?)的?时间|{_YOU}的.*(?:专业|成绩)|{_YOU}的[^教师]*水平)"
    r"(?:是|为|属于|大约是?)?[:?]?$"
    r"|how (?:many|long|often do you|often did you|much time)|what(?: is|'s| was) your"
    r"|(?<!office )\bhours\b|\b(?:campus|gender|year of study|year in|what year"
    r"|class year|expected grade|grade do you expect|reason for)\b"
)
# 老师能激发学习动机 ends as a question of fact does.
_DEED = re.compile(r"能够|[老教]师(?:能|[^的]*[你您])|善于|注重|激发|明确|合理|提供|有层次")
_VERDICT = re.compile(r"满意|评[分价]|打.{0,3}分|同意|推荐|satisf|agree|recommend|\brat(?:e|ing)\b")
_TEACHING = re.compile(
    r"[老教]师|教[学材]|[授讲]课|讲[解授]|课[堂件程]|板书|备课|作业|答疑|辅导|互动|考核|收获|帮助|内容|态度"
    r"|方法|效果|清[楚晰]|认真|充[分实]|及时|合理|生动|耐心|兴趣|重点|认为|觉得"
    r"|teach|instructor|lectur|course|clear|prepar|useful|helpful|feedback|learn|organi[sz]|score"
)
_STUDENT = re.compile(rf"{_YOU}|\byour?\b")
_OPINION = re.compile(r"认为|觉得|收获|帮助|兴趣|[老教]师|think|feel|learn|teacher|instructor")

_DEGREE = re.compile(r"非常|很|比较|不太|完全|一般|(?:very|extremely|somewhat|slightly|not) ")

_AMOUNT = "[快慢多少难易大小重轻长短高低深浅紧松]|容易|简单"
_TOO = rf"(?:太|过于?|偏)(?:{_AMOUNT})|too ?(?:fast|slow|easy|hard|difficult|much|many|little|few"
_TOO += "|heavy|light|long|short|high|low)"
_RIGHT = r"适中|适当|适量|正?合适|[刚正]刚?好|恰当|(?:just|about) ?right"
_AMOUNT_ANSWER = re.compile(
    rf"(?:\w[.、:)=-] ?)?(?:(?:far |much |a bit |slightly )?(?:{_TOO})了?|{_RIGHT}"
    rf"|(?:非常|很|比?较|有点|稍|略)?(?:{_AMOUNT}|困难))"
)
_AMOUNT_LEGEND = re.compile(
    rf"\d分? ?(?:=|表示|代表|为|:|-) ?(?:{_TOO}|{_RIGHT})"
    rf"|(?:{_TOO}).{{0,12}}(?:{_RIGHT}).{{0,12}}(?:{_TOO})"
    r"|(?:进度|节奏).*\d.*(?:慢.*快|快.*慢)"
)
_DIMENSION = re.compile(
    r"(?:难度|难易(?:程?度)?|(?:作业|任务|工作|阅读|课业)的?(?:数?量|多少)|负担|速度|语速|快慢|音量)"
    r"(?:如何|怎么样|大小|是|评分)?[:?]?$|\b(?:difficulty(?: level)?|workload|pace|speed)"
    r"(?: (?:of|compared|relative) [a-z ]+)?[:?]?$|^how (?:difficult|hard|fast|heavy)"
)
_PROPER = re.compile(r"适[中当宜]|合[适理]|恰当|把握|控制|appropriate|reasonable|suitable|right")
_PACE = re.compile(r"(?:进度|节奏)(?:如何|怎么样)?[:?]?$")
_EITHER = re.compile(r"(?:进度|节奏|方式|形式)(?:如何|怎么样|是)?[:?]?$")  # a verdict, or not

_FAULT = re.compile(
    r"迟到|早退|提前下课|拖堂|照本宣科|[照念读]着?(?:ppt|课件|课本|书|稿)|[接打听]{1,2}(?:电话|手机)"
    r"|(?:玩|看|使用)手机|[抽吸]烟|[缺旷]课|[调停]课|敷衍|应付|枯燥|乏味|无聊|沉闷|单调|陈旧|过时|[混杂凌]乱"
    r"|含糊|模糊|潦草|空洞|晦涩|难懂|[听看]不[懂清见]|跟不上|学不到|难以|很难|吃力|歧视|辱骂|侮辱|体罚|讽刺"
    r"|挖苦|嘲笑|偏[心袒]|冷漠|粗暴|恶劣|傲慢|发脾气|无关|跑题|闲聊|浪费|脱[节离]|缺[乏少]|不足|不够|不耐烦"
    r"|不当|忽视|后悔|失望|走神|犯困|想睡|出错|讲错|[很较太]差|满堂灌"
    r"|\b(?:late|bor(?:ing|ed)|dull|confus\w+|disorgani[sz]ed|un(?:prepared|clear|fair|helpful"
    r"|available)|rude|wast\w+|cancel\w*|absent|outdated|irrelevant|poor(?:ly)?|lack\w*|ignor\w+"
    r"|(?:hard|difficult) to|reads? (?:\w+ )?(?:from|off))\b"
    rf"|{_TOO}"
)
_VIRTUE = re.compile(
    r"认真|清[楚晰]|充分|及时|按时|准时|负责|公[平正]|合理|耐心|熟[练悉]|明确|突出|生动|关[心注]|尊重|满意"
    r"|喜欢|推荐|愿意?|备课|批改|答疑|解答|回[答复]|互动|反馈|收获|帮助|学到|兴趣|重点|条理"
    r"|\b(?:clear(?:ly)?|prepared|helpful|useful|fair|organi[sz]ed|available|on time|learn\w*"
    r"|understand|recommend|care[sd]?|answer\w*|explain\w*|interest\w*)\b"
)
_DENIAL = re.compile(
    r"不|无|没|未|很少|极少|杜绝|避免|\b(?:not|no|never|rarely|seldom|without|avoids?)\b|n['’]t\b"
)
_NO_DENIAL = re.compile(r"有无|有没有|(.)不\1|无故|无论|不[同断仅但少管停时]|未来|not only")
# 能把枯燥的内容讲活 and 制止学生玩手机 name a fault that is not the teacher's.
_OVERCOMES = re.compile(r"把|将|能够?(?!力)|制止|管理|纠正|处理|指出|耐心|帮助|严格")
_OF_OTHERS = re.compile(r"的?(?:学生|同学|概念|问题|地方|知识)")
_REFUSAL = re.compile(r"不[能会愿肯]|[没未]能")  # it reaches to the end of its clause
_CLAUSES = re.compile(r"[,;。但]| but ")
_ASIDE = re.compile(r"\([^()]*\)|【[^【】]*】")


def asks_a_fact(question: str) -> bool:
    """Tell whether it asks about the student, as 你每周预习几次 does, or offers kinds to choose."""
    text = _text(question)
    is_judged = _VERDICT.search(text) or (_DEED.search(text) and not asks_the_student(text))
    is_fact = _FACT.search(_ASIDE.sub("", text).strip()) and not is_judged
    return bool(is_fact or _KINDS.search(text))


def asks_the_student(question: str) -> bool:
    """Tell whether it is put to the student, and asks for no opinion."""
    text = _text(question)
    return bool(_STUDENT.search(text)) and not (_VERDICT.search(text) or _OPINION.search(text))


def is_of_the_teacher(question: str) -> bool:
    return _text(question).startswith(("老师", "教师", "the teacher", "the instructor"))


def asks_a_verdict(question: str) -> bool:
    text = _text(question)
    if _VERDICT.search(text):
        return True
    return bool(_TEACHING.search(text)) and not (asks_the_student(text) or _EITHER.search(text))


def asks_an_amount(question: str) -> bool:
    """Tell whether it names only what can be too much or too little, such as 课程难度."""
    text = _ASIDE.sub("", _text(question)).strip()
    return bool(_DIMENSION.search(text)) and not _PROPER.search(text)


def may_ask_an_amount(question: str) -> bool:
    """Tell whether it names the pace, which may be judged, or run from slow to fast."""
    return bool(_PACE.search(_text(question)))


def has_best_middle(heading: str) -> bool:
    """Tell whether a legend runs from too little to too much."""
    return bool(_AMOUNT_LEGEND.search(_text(heading)))


def is_amount(answer: str) -> bool:
    return bool(_AMOUNT_ANSWER.fullmatch(_text(answer)))


def has_degree(answer: str) -> bool:
    return bool(_DEGREE.match(_text(answer)))


def is_negative(statement: str) -> bool:
    """Tell whether to agree is to complain: 经常迟到 and 讲解不清楚, but not 从不迟到."""
    clauses = _CLAUSES.split(_ASIDE.sub("", _text(statement)))
    said = [each for each in map(_complains, clauses) if each is not None]
    return bool(said) and said[-1]


def is_praise(statement: str) -> bool:
    text = _text(statement)
    return bool(_VIRTUE.search(text)) and not _DENIAL.search(text)


def _complains(clause: str) -> bool | None:
    clause = _NO_DENIAL.sub("", clause)
    if fault := _FAULT.search(clause):
        before = clause[: fault.start()]
        if _DENIAL.search(before):
            return bool(_complains(before))  # 不备课且迟到 denies only the first
        return not (_OVERCOMES.search(before) or _OF_OTHERS.match(clause, fault.end()))
    denial = _DENIAL.search(clause)
    if denial and (virtue := _VIRTUE.search(clause, denial.end())):
        between = clause[denial.end() : virtue.start()]
        is_near = len(between.split() if between.isascii() else between) <= 3
        return is_near or bool(_REFUSAL.match(clause, denial.start()))
    return None


def _text(words: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", words[:300]).casefold().split())
