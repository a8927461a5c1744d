"""Find the questions in a passage by their wording, since recognisers write few question marks.

A clause asks if it has a question word, an A-not-A, a choice or a final particle, unless that is
a tag (对吧), indefinite (什么都行) or part of a statement (我们来看看为什么会这样).
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from kesheng.lectures import question_cues as cues

Kind = Literal["open", "closed"]

_MAX_LEAD_IN_CHARACTERS = 30
_ENOUGH_SIGNS = 2


class Asked(NamedTuple):
    start: int
    end: int
    kind: Kind


class _Clause(NamedTuple):
    start: int
    end: int
    words: str
    mark: str  # the punctuation after it, if any


class _Setting(NamedTuple):
    before: str  # the clause before, unless that was a question or ended a sentence
    rest: list[str]  # the next few
    is_in_a_series: bool  # whether the passage has already asked something


def find_questions(text: str, pauses: Sequence[int] = ()) -> list[Asked]:
    """Return the place of each question, with the clauses that lead up to it.

    `pauses` are the places in the text at which the speaker paused.
    """
    clauses = list(_clauses(text, pauses))
    found: list[Asked] = []
    lead_in: list[_Clause] = []
    for index, clause in enumerate(clauses):
        before = clauses[index - 1].words if index else ""
        lead_in = [each for each in lead_in if clause.start - each.start <= _MAX_LEAD_IN_CHARACTERS]
        follows_one = bool(found) and found[-1].end == clauses[index - 1].end
        setting = _Setting(
            before=lead_in[-1].words if lead_in else "",
            rest=[each.words for each in clauses[index + 1 : index + 4] if clause.mark != "。"],
            is_in_a_series=bool(found),
        )
        lead_in.append(clause)
        kind = _kind(clause, setting)
        if follows_one and _continues(before, clause.words):
            found[-1] = found[-1]._replace(end=clause.end)
        elif follows_one and kind and _only_introduces(before):
            found[-1] = Asked(found[-1].start, clause.end, kind)
        elif kind:
            found.append(Asked(lead_in[0].start, clause.end, kind))
        elif clause.mark not in ("。", "！", "；", "？") and not cues.TAG.fullmatch(clause.words):
            continue
        lead_in = []
    return found


def written_out(words: str) -> str:
    """End a question that was found with its mark, and without a last 想一想."""
    *earlier, last = _clauses(words, ())
    if earlier and cues.PROMPT.fullmatch(last.words):
        words = words[: earlier[-1].end]
    return f"{words.strip()}？"


def _clauses(text: str, pauses: Sequence[int]) -> Iterator[_Clause]:
    text = "".join(character.lower()[0] for character in text).replace("?", "？")
    for heard, meant in cues.MISHEARD:
        text = heard.sub(meant, text)
    for start, end in pairwise([0, *pauses, len(text)]):
        for match in cues.CLAUSE.finditer(text, start, end):
            mark = text[match.end() : match.end() + 1]
            yield _Clause(*match.span(), match[0].replace(" ", ""), mark)


def _kind(clause: _Clause, setting: _Setting) -> Kind | None:
    words, before, is_marked = clause.words, setting.before, clause.mark == "？"
    if cues.TAG.fullmatch(words):
        is_judged = re.search("对不对|对吗", words) and cues.JUDGED.search(before[-4:])
        return (
            "closed"
            if is_judged and not before.endswith(tuple("的得说做算写答讲用填画选"))
            else None
        )
    if cues.QUOTED.search(words) or before == "老师" or cues.QUOTED.search(before.lstrip("老")):
        return None
    if tag := cues.FINAL_TAG.search(words):
        head = words[: tag.start()]
        is_verdict = cues.JUDGED.search(head) or (
            tag[0] in ("行不行", "行吗") and "我们" not in head
        )
        return "closed" if is_verdict and "吧" not in tag[0] and not _embedded(head) else None
    if call := _call_in(words, goes_on=bool(setting.rest)):
        request = words[call.end() :]
        is_for_a_fact = cues.MARKER.search(request) or call[0].endswith(("知道", "记得"))
        return "closed" if is_for_a_fact and not cues.EXPLAINING.search(request) else "open"
    if cues.TELLS.search(words):
        return None
    is_direct = is_marked or words.endswith("呢")
    is_remarked_on = not is_direct and setting.rest and cues.REMARK.match(setting.rest[0])
    asks = (
        _ends_in_a_particle(words, setting)
        or _has_question_word(words, setting, is_marked=is_marked)
        or (_offers_choice(words, before, is_direct=is_direct) and not is_remarked_on)
        or _is_elliptical(words, setting)
        or (is_marked and not words.endswith("吧"))
    )
    if not asks:
        return None
    return "open" if cues.EXPLAINING.search(words) else "closed"


def _call_in(words: str, *, goes_on: bool) -> re.Match[str] | None:
    """Find a call on someone to answer, such as 谁来说一下 or 你来解释."""
    if call := cues.CALL.search(words):
        is_any_one = re.search("[就都也]", words[call.end() :][:4])
        return None if is_any_one or _embedded(words[: call.start()]) else call
    is_idle = cues.NARRATED.search(words) or (words.endswith("你说") and goes_on)
    return None if is_idle else cues.ORDER.search(words)


def _ends_in_a_particle(words: str, setting: _Setting) -> bool:
    if words.endswith("嘛") and setting.rest and cues.YES_OR_NO.match(setting.rest[0]):
        return True  # 吗 was misheard
    if words.endswith("吧"):
        return bool(cues.CHECKS_ON_THE_CLASS.search(words))
    return bool(cues.FINAL_PARTICLE.search(words)) and not cues.ONLY_SEEMS_TO_ASK.search(words)


def _has_question_word(words: str, setting: _Setting, *, is_marked: bool) -> bool:
    if (
        re.search("几(?![乎何率])|多少", words)
        and setting.rest
        and cues.A_NUMBER.match(setting.rest[0])
    ):
        return True
    if cues.WHATEVER.search(words):
        return False
    if is_marked:
        return bool(cues.MARKER.search(words))
    marker = _marker_in(words)
    return marker is not None and _is_put_to_the_class(words, marker, setting)


def _marker_in(words: str) -> re.Match[str] | None:
    return next((m for m in cues.MARKER.finditer(words) if not _is_indefinite(words, m)), None)


def _is_put_to_the_class(words: str, marker: re.Match[str], setting: _Setting) -> bool:
    """Weigh the signs, since 梯度指向哪里 may as well be the subject of a statement."""
    before, head, tail = setting.before, words[: marker.start()], words[marker.end() :]
    earlier = _marker_in(before)
    # What follows a run of such clauses is an answer to them, or a remark about them.
    after = next((each for each in setting.rest if not _may_ask(each)), "")
    is_remarked_on = cues.STATED_NEXT.match(after) or (
        cues.REMARK.match(after) and not cues.REPLY.match(after)
    )
    is_paired = any(
        marker[0] in each and "就" in (words + each) for each in (before, *setting.rest[:1])
    )
    signs = (
        (3, cues.INVITED.search(head) or cues.INVITED.search(before)),
        (-4, re.search("回去|课后|下[次节周]", head)),
        (3, words.endswith("呢")),
        (2, re.match(cues.TURN, words)),
        (1, re.match(cues.TURN, before) or cues.SUPPOSES.search(before + head)),
        (1, re.search(f"{cues.CLASS}|到底|究竟", head)),
        (1, re.fullmatch(rf"\w{{0,3}}{cues.SOFT}|\w{{4,6}}的", tail)),
        (
            2,
            re.match(
                "为|凭|干|什么[是叫样]|怎么办|怎[么样]样?才|哪些|难道|有没有问题",
                words[marker.start() :],
            ),
        ),
        (1, "什么" in marker[0] and cues.EXPLAINING.search(words)),
        (1, not after or cues.REPLY.match(after) or cues.PROMPT.fullmatch(after)),
        (1, after and len(after) <= 5 and not is_remarked_on),
        (-3, cues.FINAL_TAG.fullmatch(after)),
        (1, _echoes(words, after)),
        (-5, _is_part_of_statement(words, marker)),
        (1, not is_remarked_on),
        (-2, is_remarked_on),
        (-2, cues.STATED_NEXT.match(after)),
        (-4, cues.HEADS_A_LIST.search(before) or earlier),
        (-2, re.search("^[跟与和]|就(?:可能|会|能|要|得)", head)),
        (-3, is_paired),
        (-2, cues.STORY.search(head) or cues.STORY.search(before)),
    )
    return sum(weight for weight, is_seen in signs if is_seen) >= _ENOUGH_SIGNS


def _may_ask(words: str) -> bool:
    if cues.STATED_NEXT.match(words) or cues.TAG.fullmatch(words):
        return False
    marker = _marker_in(words)
    return not _is_part_of_statement(words, marker) if marker else words.endswith("吗")


def _echoes(question: str, answer: str) -> bool:
    """An answer often repeats words of its question: 什么是栈，栈就是…"""
    is_defined = answer[1:3] == "就是" and answer[0] in question
    return is_defined or any(first + second in question for first, second in pairwise(answer))


def _is_elliptical(words: str, setting: _Setting) -> bool:
    """那机票呢 asks, but 呢 as often marks a topic, and then the sentence goes on."""
    if not words.endswith("呢") or cues.TOPIC.fullmatch(words):
        return False
    if cues.SURELY_ELLIPTICAL.search(words):
        return True
    is_answered = not setting.rest or len(setting.rest[0]) <= 6
    is_alone = not (setting.before or setting.rest) and re.fullmatch(r"那么?\w{1,4}呢", words)
    return bool(is_alone) or (setting.is_in_a_series and is_answered and len(words) <= 10)


def _only_introduces(words: str) -> bool:
    """Say whether the clause turns to the class, and leaves the question to the next."""
    if re.search(
        "(?:有没有(?:想|思考|考虑|注意|发现)[过到]?|知不知道|记不记得)(?:一个问题)?$", words
    ):
        return True
    call = cues.CALL.search(words) or cues.ORDER.search(words)
    return bool(call and re.fullmatch(r"[一下说讲看我们大家诉试]*", words[call.end() :]))


def _continues(question: str, words: str) -> bool:
    """Say whether the clause is the question's other half, or only urges the class to think."""
    if words.startswith(("还是", "或者")):
        return not re.match("还是(?:要|得|那|刚才|以|先)", words)
    is_twin = words.startswith("哪") and words[:2] in question
    return is_twin or bool(cues.PROMPT.fullmatch(words) or cues.FOLLOW_UP.fullmatch(words))


def _offers_choice(words: str, before: str, *, is_direct: bool) -> bool:
    """还是 also means "still", so a choice needs its first half."""
    first, found, second = words.partition("还是")
    if not (found and second) or _embedded(first or before) or re.search("都|也[是要]", second):
        return False
    if is_direct and (first or before):
        return not re.search("但|不过|其实|所以", first)
    if not first and len(second) <= 3 and len(before) <= 4 and before:
        return not re.search("但|不过|其实|所以|最[后终]|结果", before)  # 支持，反对，还是中立
    first = first or before
    if re.search(
        "(?:但是?|不过|其实|最后|最终|所以|我们|大家|可能|总体|结果)$|^(?:但|不过|虽然)", first
    ):
        return False
    has_first_half = re.search(r"(?<![但可于就还总也都])是.|到底|究竟|觉得|应该.|[选用会].", first)
    is_parallel = set(first[-len(second) - 1 :]) & set(second) - set("的了是一")
    is_still = re.match("很|比较|挺|非常|要|得|有|会|可以|能|一样|不[够太错行]|没", second)
    return bool((has_first_half or is_parallel) and (not is_still or second[0] in first))


def _embedded(head: str) -> bool:
    return bool(cues.EMBEDS.search(head) or cues.WHATEVER.search(head)) and not cues.INVITED.search(
        head
    )


def _is_part_of_statement(words: str, marker: re.Match[str]) -> bool:
    head, tail = words[: marker.start()], words[marker.end() :]
    if cues.INVITED.search(head) and not re.search(r"课后|回去|(?:要|(?<!觉)得)\w?[想思考]", head):
        return False
    if cues.THEN_STATED.search(tail):
        return True
    # In 这说明了什么 and 你看到了什么, the question word is itself the verb's object.
    is_object = marker["wh"] and re.fullmatch(rf"(?![是叫])\w{{0,3}}{cues.SOFT}", tail)
    head = re.sub(
        r"(?:^[^问]*(?:的时候|[以之]后)|问题|教[材室师育学授]|看法|看重|学习率|看起来|看上去)",
        "",
        head,
    )
    for verb in cues.EMBEDS.finditer(head):
        between = head[verb.end() :]
        is_noun = verb[0] != "就是" and (
            head[: verb.start()].endswith(("的", "个", "种")) or re.match("得|的(?!就?是)", between)
        )
        is_own = is_object and re.fullmatch("(?:我们|[了到出过的是着些])*", between)
        is_governed = re.search("问|知道|看看|看一下|就是|取决|在于|明白|清楚", verb[0] + between)
        if not is_noun and (not is_own or is_governed):
            return True
    return False


def _is_indefinite(words: str, marker: re.Match[str]) -> bool:
    head, word, tail = words[: marker.start()], marker[0], words[marker.end() :]
    if word.startswith(("为", "凭")):
        return False
    if re.match(r"\w{0,5}?(?:都|也(?![就许]))", tail) and word not in "是不是 有没有 会不会":
        return True
    if not marker["wh"]:
        is_either_way = re.match(r"\w{1,8}(?:就(?:知道|行|可以)|都[能行可])", tail)
        return word in ("动不动", "时不时") or bool(is_either_way)
    if re.search("有没有|是不是|知不知道", head):
        return True
    key = word[:2] if word.startswith(("什么", "怎么", "多少")) else word[0]
    is_paired = re.search(f"就.*{key}|{key}.*就|^\\w{key}$", tail)
    is_second_of_pair = key in head and ("就" in head + tail[:1] or head[:-1].endswith(key))
    if is_paired or is_second_of_pair or cues.DENIED.search(head) or cues.DISMISSES.search(words):
        return True
    return _is_vague(head, word, tail)


def _is_vague(head: str, word: str, tail: str) -> bool:
    """Say whether the word means "some" or "any", as in 有什么问题来找我 or 举几个例子."""
    if word in ("什么", "啥") or word.startswith("哪"):
        is_offer = re.search("可以|随时|就|来[找问]|课后|下课", tail) and re.search("有$|^$", head)
        is_vague = re.match("的$|之类|的[都也啊]", tail) or re.search("[那这]个$|像$|一些$", head)
        return bool(is_offer or is_vague or (cues.SUPPOSES.search(head) and head.endswith("有")))
    if "几" in word:  # "a few", unless it is asked with a particle or ends the clause
        if re.search("多\\w$|那么$", head):  # 多看几遍
            return True
        is_counted = re.fullmatch(rf"\w?{cues.SOFT}|.*呢", tail) or (
            len(tail) <= 3 and re.search("[有受要分成是]了?$", head)
        )
        return not (
            is_counted
            or word[0] in "第等"
            or head.endswith("的")
            or re.search("一共|总共|到底", head)
        )
    if word == "多少":
        return bool(re.match("有[点些]|会|还|能|带|少|年来", tail) or head.endswith("多"))
    return word.startswith("多") and bool(re.match("数|家|的|了|啊$", tail) and "有" not in head)
