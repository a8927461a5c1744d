import ast
import re
from pathlib import Path
from typing import get_args

import pytest
from babel.messages.extract import extract_from_dir

import kesheng
from kesheng.classroom.evidence.matching import Miss
from kesheng.classroom.staff.audit import Action
from kesheng.opinion.topics import Concern
from kesheng.opinion.votes import WORTH
from kesheng.store.analysis_schema import Kind, Stage
from kesheng.store.schema import Mark, Role
from kesheng.web import errors
from kesheng.web.display import GRADES_IN_ENGLISH
from kesheng.web.language import chinese, message_in_chinese

PACKAGE = Path(kesheng.__file__).parent


def phrases():
    found = extract_from_dir(
        PACKAGE / "web",
        [("**.py", "python"), ("**.html", "jinja2")],
        {"**.html": {"trimmed": "true", "silent": "false"}},
    )
    concerns = (concern.replace("_", "-") for concern in get_args(Concern))
    votes = (vote.replace("_", " ") for vote in WORTH)
    stages = Stage.WAITING, Stage.RUNNING, Stage.ASKING, Stage.FAILED
    names = {*Action, *Mark, *Role, *Kind, *Miss, *stages, *GRADES_IN_ENGLISH.values(), *concerns}
    return {*names, *votes} | {message for _file, _line, message, *_ in found}


def strings_in_the_source():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.JoinedStr | ast.Constant):
                yield wording(node)


def wording(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(map(wording, node.values))
    return node.value if isinstance(node, ast.Constant) else "{}"


def refusals_of_uploads():
    # The left-out modules serve only commands.
    paths = {
        path
        for folder in ("ratings", "learning", "tables", "classroom/evidence")
        for path in (PACKAGE / folder).glob("*.py")
    } - {
        PACKAGE / name for name in ("tables/answers.py", "ratings/sharing.py", "learning/model.py")
    }
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
            if hasattr(kesheng.errors, called) and called != "Ambiguous":  # that asks in Chinese
                yield wording(node.args[0])


def test_every_refusal_of_an_upload_is_in_chinese_and_names_no_option():
    messages = [each.replace("{}", "7") for each in refusals_of_uploads()]

    assert len(messages) > 40
    assert [each for each in messages if re.search("[a-z]{5}|--", message_in_chinese(each))] == []


def test_every_phrase_is_translated_with_its_values():
    assert phrases() - chinese().keys() == set()
    for english, translation in chinese().items():
        assert sorted(re.findall(r"%\(\w+\)", english)) == sorted(
            re.findall(r"%\(\w+\)", translation)
        )


def test_no_translation_has_lost_its_english():
    assert chinese().keys() - phrases() - set(strings_in_the_source()) == set()


@pytest.mark.parametrize(
    ("message", "translated"),
    [
        ("Row 7: {x} is not a class size.", "第 7 行：“{x}”不是有效的人数。"),
        (errors.MESSAGES[413], "内容太大。一条留言最长 3 分钟、最大 20 MB，文字不超过 2,000 字。"),
        ("Something new.", "Something new."),
    ],
)
def test_an_error_is_translated_around_its_values(message, translated):
    assert message_in_chinese(message) == translated


def test_pages_are_chinese_until_switched(app):
    browser = app.test_client()
    page = browser.page("/sign-in", headers={"Accept-Language": "en"})
    assert page.h1.text == "教职工登录"

    browser.get("/sign-in" + page.select_one(".language")["href"])

    assert browser.page("/sign-in").h1.text == "Staff sign-in"


def test_the_api_answers_in_chinese_when_asked(app):
    reply = app.test_client().get("/api/v1/join/NOSUCH", headers={"Accept-Language": "zh-CN"})

    assert reply.json == {"error": "not_found", "message": "没有这个课堂码，请核对后再试。"}
