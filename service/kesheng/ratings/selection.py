"""Which columns are the ratings, which say who is rated, and why the rest are left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from kesheng.errors import Ambiguous, BadInput, Message
from kesheng.ratings.columns import Column, all_named, named
from kesheng.ratings.headings import Topic, is_numbered, sounds_rated
from kesheng.ratings.options import USES, Options
from kesheng.ratings.respondents import respondent_among
from kesheng.ratings.scales import usual_top
from kesheng.ratings.weights import weighted_among
from kesheng.ratings.wording import (
    asks_a_fact,
    asks_a_verdict,
    asks_an_amount,
    asks_the_student,
    has_best_middle,
    has_degree,
    is_amount,
    is_of_the_teacher,
)
from kesheng.tables.account import Use
from kesheng.tables.rating_words import FREQUENCY, Word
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
LABEL_USES = {Topic.TEACHER: Use.TEACHER, Topic.COURSE: Use.COURSE, Topic.TERM: Use.TERM}
_NOT_GROUPING = Message.of("not used for grouping")
_NOT_RATINGS = Message.of("its answers are not ratings")
_NOT_CHOSEN = Message.of("by your choice")
_BY_TOPIC = {
    Topic.TOTAL: Message.of("a total or a rank"),
    Topic.BACKGROUND: Message.of("a background question"),
}


@dataclass(frozen=True)
class Selection:
    items: list[Column]
    reversed: list[Column]  # the items that are said to be worded negatively
    respondent: Column | None
    overall: Column | None
    labels: dict[Topic, Column]  # the teacher, the course, the term and what tells them apart
    group: list[Column]  # all that make a group
    left_out: dict[Column, Message]  # every other column, with the reason


def select(columns: list[Column], options: Options) -> Selection:
    _check_uses(columns, options)
    items = _given(columns, options.items)
    labels, group = grouping(columns, options, items)
    overall = said_to_be(columns, Use.OVERALL, options.overall)
    free = [each for each in columns if each not in items and not each.use]
    added = _said(columns, Use.ITEM, Use.REVERSED)
    _check_clashes([*items, *added], [*group, *labels.values()], overall)

    rest = [each for each in free if each not in (*group, overall, *labels.values())]
    respondent = said_to_be(columns, Use.RESPONDENT) or respondent_among(rest)
    reasons = {column: _why_not_rating(column) for column in rest if column is not respondent}
    weighted = weighted_among([each for each in reasons if _may_be_weighted(each, reasons[each])])
    reasons |= dict.fromkeys(weighted)
    ratings = [column for column, why in reasons.items() if not why]
    if overall is None:
        overalls = [column for column in ratings if column.topic is Topic.OVERALL]
        overalls = [column for column in overalls if column not in weighted]
        # A file that asks nothing but an overall grade has that as its item.
        if overalls and (items or added or len(ratings) > len(overalls)):
            overall = max(overalls, key=lambda each: (each.form != "numbers", each.index))
            ratings.remove(overall)
    if options.items:
        reasons |= dict.fromkeys(ratings, _NOT_CHOSEN)
    else:
        reasons |= {it: why for it, why in _outsiders(ratings).items() if it not in weighted}
        items = [column for column in ratings if not reasons[column]]
    if added:
        items = [column for column in columns if column in (*items, *added)]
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
    if not options.group:
        group = [labels[topic] for topic in LABEL_USES if topic in labels] + group
    labels = _in_use(labels, group)
    left_out = {
        column: reasons.get(column) or (_NOT_CHOSEN if column.use else _NOT_GROUPING)
        for column in columns
        if column not in (*items, overall, respondent, *labels.values(), *group)
    }
    turned = _reversed(items, columns, options)
    return Selection(items, turned, respondent, overall, labels, group, left_out)


def grouping(
    columns: list[Column], options: Options, items: Sequence[Column] = ()
) -> tuple[dict[Topic, Column], list[Column]]:
    """Find the columns that say whom a row rates, and those that the caller groups by."""
    free = [each for each in columns if each not in items and not each.use]
    group = _given(columns, options.group) + _said(columns, Use.GROUP)
    return _labels(free, columns, options), group


def _check_uses(columns: list[Column], options: Options) -> None:
    for number, use in options.uses.items():
        if use not in USES or all(column.number != number for column in columns):
            raise BadInput(
                "{path} has no column {number} that can be read as {use}.",
                path=columns[0].table.path,
                number=number,
                use=Message(use.value),
            )


def _check_clashes(items: list[Column], labels: list[Column], overall: Column | None) -> None:
    for column in (*items, *labels):
        if column in items and column in (*labels, overall):
            raise BadInput(
                "{column!r} has another use: take it out of --items.", column=column.heading
            )
        if column.could_identify_a_student:
            raise BadInput(
                "{column!r} could identify a student, so it cannot be used.", column=column.heading
            )


def _said(columns: list[Column], *uses: Use) -> list[Column]:
    return [column for column in columns if column.use in uses]


def _given(columns: list[Column], names: tuple[str, ...]) -> list[Column]:
    return [column for column in all_named(columns, names) if not column.use]


def said_to_be(columns: list[Column], use: Use, name: str | None = None) -> Column | None:
    """Find the column that the caller has given a use which only one can have."""
    said = _said(columns, use)
    if len(said) > 1:
        raise BadInput(
            "{first!r} and {second!r} cannot both be the {use}.",
            first=said[0].heading,
            second=said[1].heading,
            use=Message(use.value),
        )
    if not said and name and not named(columns, name).use:
        return named(columns, name)
    return said[0] if said else None


def _reversed(items: list[Column], columns: list[Column], options: Options) -> list[Column]:
    given = _given(columns, options.reverse or ())
    for column in given:
        if column not in items:
            raise BadInput(
                "{column!r} is not an item, so --reverse cannot turn it.", column=column.heading
            )
    return given + _said(items, Use.REVERSED)


def _in_use(labels: dict[Topic, Column], group: list[Column]) -> dict[Topic, Column]:
    """Groups of the caller's choosing set the teacher and the course aside, but not the trend."""
    topics = [topic for topic in LABEL_USES if labels.get(topic) in group]
    if Topic.TEACHER in topics:
        topics.append(Topic.STAFF_NUMBER if Topic.STAFF_NUMBER in labels else Topic.DEPARTMENT)
    return {topic: labels[topic] for topic in (*topics, Topic.TERM, Topic.YEAR) if topic in labels}


def _labels(free: list[Column], columns: list[Column], options: Options) -> dict[Topic, Column]:
    given = {Topic.TEACHER: options.teacher, Topic.COURSE: options.course, Topic.TERM: options.term}
    said = {topic: said_to_be(columns, LABEL_USES[topic], name) for topic, name in given.items()}
    labels = {topic: column for topic, column in said.items() if column}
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
    year = labels.get(Topic.YEAR)
    if year and Topic.TERM not in labels and year.form == "numbers" and usual_top(year) == 5:
        del labels[Topic.YEAR]  # of study
    for topic, stand_in in (_IN_PLACE_OF | {Topic.TERM: Topic.YEAR}).items():
        if topic not in labels and stand_in in labels:
            labels[topic] = labels.pop(stand_in)
    labels.pop(Topic.COURSE_CODE, None)
    return labels


def _why_not_rating(column: Column) -> Message | None:
    if column.role.kind is not Kind.DATA:
        return column.role.reason
    # 老师乐于听取意见 ends as a comment's heading does, so the answers decide.
    if column.topic and column.topic not in (Topic.OVERALL, Topic.COMMENT):
        return _BY_TOPIC.get(column.topic, _NOT_GROUPING)
    if _has_best_middle(column):
        return Message.of("its middle answer is the best, so more is not better")
    if column.form is None:
        return None if _has_unknown_scale(column) else _NOT_RATINGS
    if _is_background(column):
        return _BY_TOPIC[Topic.BACKGROUND]
    if column.form == "words":
        is_mixed = len(column.words) < len(column.answers)
        if len(column.answers) > _MAX_WORDINGS or (is_mixed and column.topic is Topic.COMMENT):
            return _NOT_RATINGS
    return _why_not_points(column) if column.form == "numbers" else None


def _may_be_weighted(column: Column, why_not: Message | None) -> bool:
    """作业量(10%) is an item, though a bare 作业量 would be best in the middle."""
    is_figure = column.form == "numbers" and column.role.kind is Kind.DATA and not column.topic
    return not why_not or (is_figure and not has_best_middle(column.heading))


def _has_unknown_scale(column: Column) -> bool:
    """Tell whether a few answers such as 很投入 recur. Their order is then asked for."""
    answers, name = column.answers, column.name
    if column.topic or not 2 < len(answers) <= min(7, sum(answers.values()) / 3):
        return False
    is_asked = asks_a_verdict(name) and not (asks_a_fact(name) or asks_an_amount(name))
    return is_asked and 2 * sum(map(has_degree, answers)) > len(answers)


def _why_not_points(column: Column) -> Message | None:
    if column.options.scale:
        return None
    if usual_top(column) is None and not column.stated_range:
        return Message.of("its numbers are too large for ratings")
    values = set(column.numbers.values())
    if values == {1} and column.stem and not column.is_matrix_row:  # everybody ticked it
        ticks = (each for each in column.siblings if each.stem == column.stem)
        values = {number for each in ticks for number in each.numbers.values()}
    if values in ({0, 1}, {0}) or (values <= {1, 2} and "是否" in column.heading):
        return Message.of("ticks, or yes and no")
    return None


def _has_best_middle(column: Column) -> bool:
    if column.form in ("numbers", "letters"):
        if has_best_middle(column.heading) or has_best_middle(column.stem):
            return True
        # A form may ask how satisfied one is with the pace, or give it marks out of 20.
        texts = column.heading + column.stem
        is_marks = column.stated_range is not None and column.stated_range[0] == 0
        is_judged = is_marks or "满意" in texts or "satisf" in texts.lower()
        return asks_an_amount(column.name) and not is_judged
    if column.form == "listed" or len(column.answers) > _MAX_WORDINGS:
        return False
    amounts = [cell for cell in column.answers if is_amount(cell)]
    others = column.answers.keys() - amounts
    return bool(amounts) and all(column.words.get(cell) == Word(3) for cell in others)


def _is_background(column: Column) -> bool:
    """Codes hide what they stand for, so the question decides. Only 经常 may be either."""
    if column.form == "words":
        is_habit = any(word.family == FREQUENCY for word in column.words.values())
        return is_habit and asks_the_student(column.name) and asks_a_fact(column.name)
    if column.is_matrix_row and asks_a_verdict(column.stem) and is_of_the_teacher(column.name):
        return False  # 请评价—老师答疑的次数
    return column.form != "listed" and any(map(asks_a_fact, (column.name, column.stem)))


def _outsiders(ratings: list[Column]) -> dict[Column, Message]:
    """Find the columns of numbers or letters that could be ratings, but are unlike the rest."""
    has_numbering = sum(is_numbered(column.heading) for column in ratings) > 1
    forms = Counter(column.form for column in ratings)
    unlike = Message.of("not on the scale of the items")
    reasons = {}
    for column in ratings:
        if column.form in ("numbers", "letters") and not _is_sure(column):
            if has_numbering and not is_numbered(column.heading):
                reasons[column] = Message.of("not among the numbered questions")
            elif forms[column.form] < len(ratings) / 2:
                reasons[column] = unlike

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
    return reasons | {each: unlike for each in numbers if usual_top(each) not in usual}


def _is_sure(column: Column) -> bool:
    is_stated = column.stated_range is not None
    return is_stated or column.is_matrix_row or sounds_rated(column.heading)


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
