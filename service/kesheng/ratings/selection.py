"""Which columns are the ratings, which say who is rated, and why the rest are left out."""

from collections import Counter
from dataclasses import dataclass

from kesheng.errors import Ambiguous, BadInput, Message
from kesheng.ratings.columns import Column, all_named, named
from kesheng.ratings.headings import Topic, is_numbered, sounds_rated, stated_range
from kesheng.ratings.options import Options
from kesheng.ratings.scales import usual_top
from kesheng.tables.roles import Kind

MAX_ITEMS = 200
_CLEAR_MAJORITY = 0.75
_MAX_WORDINGS = 12  # more different answers than this are free text
_IN_PLACE_OF = {Topic.TEACHER: Topic.STAFF_NUMBER, Topic.COURSE: Topic.COURSE_CODE}
_LABELS = (*_IN_PLACE_OF, *_IN_PLACE_OF.values(), Topic.DEPARTMENT, Topic.YEAR, Topic.TERM)
_NOUNS = {
    Topic.TEACHER: Message.of("teacher"),
    Topic.COURSE: Message.of("course"),
    Topic.TERM: Message.of("term"),
}


@dataclass(frozen=True)
class Selection:
    items: list[Column]
    overall: Column | None
    labels: dict[Topic, Column]  # the teacher, the course, the term and what tells them apart
    group: list[Column]  # as the options name them
    left_out: dict[Column, str]  # with the reason, in Chinese


def select(columns: list[Column], options: Options) -> Selection:
    items, group = all_named(columns, options.items), all_named(columns, options.group)
    overall = named(columns, options.overall) if options.overall else None
    labels = _labels([each for each in columns if each not in items], columns, options)
    for column in items:
        if column in (*group, overall, *labels.values()):
            raise BadInput(
                "{column!r} has another use: take it out of --items.", column=column.heading
            )
    for column in (*items, *group, *labels.values()):
        if column.could_identify_a_student:
            raise BadInput(
                "{column!r} could identify a student, so it cannot be used.", column=column.heading
            )

    rest = [each for each in columns if each not in (*items, *group, overall, *labels.values())]
    reasons = {column: _why_not_rating(column) for column in rest}
    ratings = [column for column in rest if not reasons[column]]
    if overall is None:
        overalls = [column for column in ratings if column.topic is Topic.OVERALL]
        # A file that asks nothing but an overall grade has that as its item.
        if overalls and (items or len(ratings) > len(overalls)):
            overall = max(overalls, key=lambda each: (each.form != "numbers", each.index))
            ratings.remove(overall)
    if items:
        reasons |= dict.fromkeys(ratings, "不在指定的指标之中")
    else:
        reasons |= _outsiders(ratings)
        items = [column for column in ratings if not reasons[column]]
    if not items:
        data = [column for column in rest if column.role.kind is Kind.DATA]
        problem = Message.of(
            "{path} has no column that is clearly of ratings.", path=columns[0].table.path
        )
        raise _unclear_items(data or columns, problem)
    if len(items) > MAX_ITEMS:
        raise BadInput(
            "{path} has over {limit} items. Choose with --items.",
            path=columns[0].table.path,
            limit=MAX_ITEMS,
        )
    return Selection(
        items, overall, labels, group, {each: why for each, why in reasons.items() if why}
    )


def _labels(free: list[Column], columns: list[Column], options: Options) -> dict[Topic, Column]:
    given = {Topic.TEACHER: options.teacher, Topic.COURSE: options.course, Topic.TERM: options.term}
    labels = {topic: named(columns, name) for topic, name in given.items() if name}
    free = [each for each in free if each not in labels.values()]
    for topic in _LABELS:
        # A matrix may have a row called 教师, which holds 满意 rather than a name.
        found = [
            each
            for each in free
            if each.topic is topic and each.role.kind is not Kind.EMPTY and each.form != "words"
        ]
        if topic in labels or not found:
            continue
        if len(found) > 1 and topic in given and not options.group:
            option = topic.name.lower()
            raise found[0].ambiguous(
                Message.of(
                    "{column!r} may name the {what} too. Choose with --{option}-column.",
                    column=found[1].heading,
                    what=_NOUNS[topic],
                    option=option,
                ),
                f"“{found[1].heading}”也可能是{topic}。以哪一列为准？",
                option,
                *(each.heading for each in found),
            )
        labels[topic] = found[0]
    for topic, stand_in in (_IN_PLACE_OF | {Topic.TERM: Topic.YEAR}).items():
        if topic not in labels and stand_in in labels:
            labels[topic] = labels.pop(stand_in)
    labels.pop(Topic.COURSE_CODE, None)
    return labels


def _why_not_rating(column: Column) -> str:
    if column.role.kind is not Kind.DATA:
        return column.role.reason
    # 老师乐于听取意见 ends as a comment's heading does, so the answers decide.
    if column.topic not in (None, Topic.OVERALL, Topic.COMMENT):
        return f"列名表明是{column.topic}"
    if column.form is None:
        return "内容不是评分"
    if column.form == "words":
        is_mixed = len(column.words) < len(column.answers)
        if len(column.answers) > _MAX_WORDINGS or (is_mixed and column.topic is Topic.COMMENT):
            return "内容是文字意见"
    if column.form == "numbers" and not column.options.scale:
        if usual_top(column) is None and not stated_range(column.heading):
            return "数值超出评分的范围"
        values = set(column.numbers.values())
        if values in ({0, 1}, {0}) or (values <= {1, 2} and "是否" in column.heading):
            return "只有两种答案，像是多选题或是非题"
    return ""


def _outsiders(ratings: list[Column]) -> dict[Column, str]:
    """Find the columns of numbers or letters that could be ratings, but are unlike the rest."""
    has_numbering = sum(is_numbered(column.heading) for column in ratings) > 1
    forms = Counter(column.form for column in ratings)
    reasons = {}
    for column in ratings:
        if column.form in ("numbers", "letters") and not _is_sure(column):
            if has_numbering and not is_numbered(column.heading):
                reasons[column] = "不是编号的题目"
            elif forms[column.form] < len(ratings) / 2:
                reasons[column] = "答案的写法与其他题不同"

    numbers = [each for each in ratings if each.form == "numbers" and each not in reasons]
    tops = Counter(map(usual_top, numbers))
    usual = {usual_top(each) for each in numbers if _is_sure(each)}
    usual |= {top for top in tops if tops[top] >= _CLEAR_MAJORITY * len(numbers)}
    if has_numbering and tops[10] >= tops[5]:
        usual |= {5, 10}  # a question that everyone marked low
    if numbers and not usual & set(tops):
        problem = Message.of(
            "{path} has columns of numbers on different scales.", path=ratings[0].table.path
        )
        raise _unclear_items(ratings, problem)
    return reasons | {
        each: "数值范围与其他题不同" for each in numbers if usual_top(each) not in usual
    }


def _is_sure(column: Column) -> bool:
    return sounds_rated(column.heading) or stated_range(column.heading) is not None


def _unclear_items(candidates: list[Column], problem: Message) -> Ambiguous:
    listed = candidates[0].table.describe(column.index for column in candidates)
    return Ambiguous(
        Message.of(
            "{problem} Name the ratings with --items, from: {listed}.",
            problem=problem,
            listed=listed,
        ),
        question="哪些列是评价指标？",
        option="items",
        choices=[column.heading for column in candidates],
    )
