import subprocess
import sys
from pkgutil import resolve_name

import pytest

import kesheng
from kesheng.errors import KeshengError
from tests.service_helpers import COMPLAINT, PRAISE, clip

DOCUMENTED = [
    "classroom.comment_files:read_comments",
    "errors:Ambiguous",
    "estimators.kmodes:KModes",
    "estimators.naive_bayes:WeightedCategoricalNB",
    "opinion.concerns:find_concerns",
    "opinion.digest:digest",
    "opinion.reader:bundled_reader",
    "opinion.reader:OpinionReader",
    "opinion.rollup:course_summary",
    "opinion.school.corrections:learn_corrections",
    "opinion.study.recipe:Recipe",
    "opinion.study.text_model:TextModel",
    "tables:read_table",
    "text.masking:mask",
]


def test_a_comment_a_file_and_a_recording_each_take_one_call(tmp_path):
    (file := tmp_path / "评教.csv").write_text(f"序号,评价\n1,{PRAISE}\n2,{COMPLAINT}", "gbk")

    assert kesheng.read_comment(PRAISE).sentiment == "positive"
    assert kesheng.analyze_file(str(file)).summary.approval == 0.5
    assert "太快" in kesheng.transcribe(str(clip("complaint_pace").path)).text


@pytest.mark.parametrize("call", ["analyze_file", "transcribe"])
def test_a_missing_file_is_named(call, tmp_path):
    with pytest.raises((KeshengError, FileNotFoundError), match=r"nowhere\.txt"):
        getattr(kesheng, call)(tmp_path / "nowhere.txt")


def test_importing_the_package_loads_none_of_it():
    script = "import kesheng, sys; print(*(m for m in sys.modules if m.startswith('kesheng')))"

    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"kesheng"]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_a_documented_name_is_in_its_real_home(name):
    assert resolve_name(f"kesheng.{name}").__module__.startswith(f"kesheng.{name.split(':')[0]}")
