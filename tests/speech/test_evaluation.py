import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.errors import BadInput
from kesheng.speech.evaluation import Reference, read_manifest


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    (folder / "录音").mkdir()
    (folder / "录音" / "a.wav").touch()
    return folder / "manifest.tsv"


@given(
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "gb18030", "utf-16"]),
    delimiter=st.sampled_from("\t,;"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from([[], ["测试集", ""]]),
    path=st.sampled_from(["录音/a.wav", "录音\\a.wav", '"录音/a.wav"', " 录音/a.wav "]),
)
def test_a_manifest_reads_alike_however_it_was_saved(
    manifest, encoding, delimiter, newline, title, path
):
    rows = [["Text", "path"], ["老师讲得很好，谢谢。", path], ["", ""]]
    manifest.write_bytes(newline.join(title + list(map(delimiter.join, rows))).encode(encoding))
    expected = Reference(manifest.parent / "录音/a.wav", "老师讲得很好，谢谢。")
    assert read_manifest(manifest) == [expected]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file\twords\n", "`path` and `text`"),
        ("path\ttext\n", "no recordings"),
        ("path\ttext\nb.wav\t好\n", "line 2.*b.wav"),
        ("path\ttext\n录音/a.wav\t。\n", "line 2.*empty"),
        ("path,text\n录音/a.wav,好,很好\n", "line 2.*more cells"),
    ],
)
def test_a_bad_manifest_names_the_line_and_the_cause(manifest, content, cause):
    manifest.write_text(content, encoding="utf-8")
    with pytest.raises(BadInput, match=cause):
        read_manifest(manifest)
