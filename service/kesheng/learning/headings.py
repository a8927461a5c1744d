"""What a column's heading says about it. Each pattern is searched for in `heading_words`."""

import re

from kesheng.tables.table import fold

SENSITIVE = re.compile(
    r"性别|民族|种族|籍贯|生源|户籍|户口|城乡|国籍|省份|宗教|信仰|政治面貌|党员|年龄|出生|残疾|病史|健康状|心理(?:健康|测评)"
    r"|贫困|困难生|困难等级|资助|助学|家庭(?!作业)|父|母亲|家长|收入|婚"
    r"|\b(?:gender|sex|ethnic\w*|race|nationality|religion|age|birth\w*|disab\w*|health|parent\w*"
    r"|famil\w*|mother\w*|father\w*|relation|income|imd|region|marital)\b"
)
CLASS = re.compile(
    r"^(?:.{0,4}班级|教学班|行政班|班|工作表)(?:名称?|编?号|别)?$"
    r"|^(?:class|section)(?: ?(?:id|name))?$"
)
GROUPING = re.compile(
    rf"{CLASS.pattern}|(?:学校|学院|院系|专业|年级|学期|学年|校区|教师|老师|课程|科目|小组)(?:名称?)?$"
    r"|\b(?:school|college|department|major|semester|term|cohort|teacher|instructor|course|subject"
    r"|topic|module|presentation)$"
)
# Before the course began, so neither a give-away nor something to change.
EARLIER = re.compile(
    r"上学[期年]|往年|入学|高考|先修|前置|前测|课前测|开课前|重修|已修"
    r"|\b(?:pre|prev\w*|prior|entry|last term)\b"
)
PART_OF_TERM = re.compile(r"期中|截至|前.{1,3}周|\b(?:by (?:day|week)|first \d+|mid ?term|early)")
RESULT = re.compile(
    r"期末|总评|总成绩|综合成绩|最终|结课|补考|排名|名次|绩点|是否(?:不?及格|通过|挂科)|^(?:成绩)?等级$"
    r"|\b(?:final|rank|passed|failed|outcome)"
)

_HELPS = re.compile(
    r"完成|任务|视频|观看|讨论|发帖|回帖|学习(?:次数|时|天数|进度)|在线|访问|登录|浏览|阅读|签到|出勤|到课|作业"
    r"|测验|练习|提交|互动|提问|举手|笔记|预习|复习"
    r"|click|view|visit|video|watch|post|discuss|forum|login|attend|homework|assignment|quiz|submi"
    r"|complet|task|practi|raised|time ?spent|study (?:time|hours)|active"
)
_HARMS = re.compile(
    r"缺勤|缺课|缺交|旷课|迟到|早退|迟交|逾期|未[完交提签]|absen|\b(?:late|missed|overdue)"
)
_DOUBLE_EDGED = re.compile(
    r"反刍|倍速|拖拽|请假|间隔|距|延迟|\b(?:gap|delay|since|speed|speedup)\b"
)
_COUNT = re.compile(
    r"次数|[^分指系]数$|数量|时长|时间|[^质]量$"
    r"|\b(?:count|clicks|views|visits|posts|logins|submitted|minutes|hours|days|time ?spent)\b"
)
_AVERAGE = re.compile(r"均|每|率|成绩|得分|\b(?:avg|average|mean|per|rate|score)\b")
_COMPLETION = re.compile(r"完成|进度|complet|progress")


def heading_words(heading: str) -> str:
    """Put a heading in lower case, with one space where FinalGrade or final_grade parts words."""
    parts = re.split(r"(?<=[a-z])(?=[A-Z])|[\s_.-]+", heading)
    return " ".join(filter(None, map(fold, parts)))


def heading_stem(heading: str) -> str:
    """Drop a heading's unit or weight in brackets, which may differ between exports."""
    return re.sub(r"[(\[【].*[)\]】]$", "", fold(heading))


def says(pattern: re.Pattern[str], heading: str) -> bool:
    return bool(pattern.search(re.sub(r" ?\(.*\)$", "", heading_words(heading))))


def sensible_direction(heading: str) -> int:
    """Return 1 if a teacher would ask for more of a behaviour, -1 for less, and otherwise 0."""
    is_settled = any(says(pattern, heading) for pattern in (EARLIER, RESULT, SENSITIVE))
    is_midterm = re.search("期中|mid ?term", heading_words(heading))
    if is_settled or is_midterm or says(_DOUBLE_EDGED, heading):
        return 0
    return -1 if says(_HARMS, heading) else int(says(_HELPS, heading))


def is_running_total(heading: str) -> bool:
    """Tell whether a column grows as the term goes on, as a count of visits does."""
    return says(_COUNT, heading) and not any(
        says(pattern, heading) for pattern in (_AVERAGE, EARLIER, PART_OF_TERM)
    )


def is_completion(heading: str) -> bool:
    return says(_COMPLETION, heading)
