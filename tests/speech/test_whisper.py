import socket

import numpy as np
import pytest
from kesheng.samples import clips

from kesheng.audio.segmenter import find_speech
from kesheng.errors import BadInput
from kesheng.speech.engines import load_recognizer
from kesheng.speech.evaluation import Reference, evaluate
from kesheng.speech.lanes import in_lanes
from kesheng.speech.scoring import count_errors
from kesheng.speech.writing import simplify
from tests.audio.recordings import at_level, clip_named, encode, load, silence, speech
from tests.speech.models import put_whisper, whisper, whisper_folder


def test_the_bundled_comments_come_out_in_simplified_chinese_with_its_punctuation():
    evaluation = evaluate([Reference(clip.path, clip.text) for clip in clips()], whisper())
    assert evaluation.character_error < 0.15
    heard = "".join(each.heard for each in evaluation.measurements)
    for word in ("清楚", "耐心", "太快", "浪费时间", "作业", "考试", "，", "。"):
        assert word in heard
    assert simplify(heard) == heard
    assert not set(heard) & set(",.?! ")


def test_a_quiet_recording_keeps_its_words_from_the_first():
    sound = np.concatenate([silence(2), at_level(speech("complaint_sound"), -40)])
    [segment] = find_speech([load(encode(sound))])
    text = whisper().transcribe(segment.samples).text
    assert text.startswith("老师")
    assert count_errors(clip_named("complaint_sound").text, text) <= 4


def test_a_comment_of_two_syllables_is_not_taken_for_silence():
    assert "老师" in whisper().transcribe(speech()[:6400]).text


@pytest.mark.parametrize("seconds", [0, 3])
def test_silence_is_no_text(seconds):
    assert whisper().transcribe(silence(seconds)).text == ""


def test_one_segment_does_not_colour_the_next():
    first = whisper().transcribe(speech("question_exam"))
    whisper().transcribe(speech("complaint_pace"))
    assert whisper().transcribe(speech("question_exam")) == first


def test_no_speaker_of_a_crowded_segment_is_left_out():
    stems = ("complaint_pace", "praise_lab", "question_exam")
    heard = whisper().transcribe_with_times(np.concatenate([speech(stem) for stem in stems]))
    said = "".join(clip_named(stem).text for stem in stems)
    assert count_errors(said, heard.text) < len(said) / 5
    starts_s = [word.start_s for word in heard.words]
    assert starts_s == sorted(starts_s)


def test_whisper_doubts_a_wrong_character_and_nothing_before_it():
    [(text, ear)] = whisper().transcribe(speech("complaint_pace")).pieces
    right, wrong = ear([text, text.replace("快", "筷")])
    at = text.index("快")
    assert wrong[at] > right[at] + 3
    assert wrong[: at - 1] == pytest.approx(right[: at - 1])


def test_lanes_give_what_one_call_at_a_time_gives():
    sounds = [speech(stem) for stem in ("praise_lab", "question_exam")]
    assert list(in_lanes(whisper().transcribe, sounds)) == list(map(whisper().transcribe, sounds))


def test_a_model_on_disk_needs_no_network(monkeypatch):
    whisper_folder()
    monkeypatch.delattr(socket, "socket")
    assert "清楚" in load_recognizer(whisper_folder(), threads=1).transcribe(speech()).text


@pytest.mark.parametrize("name", ["model.bin", "tokenizer.json"])
def test_a_half_copied_model_says_so(tmp_path, name):
    folder = put_whisper(tmp_path / "模型")
    (folder / name).write_bytes((folder / name).read_bytes()[:5000])
    with pytest.raises(BadInput, match="cannot be loaded"):
        load_recognizer(folder)
