import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kesheng.audio.pcm import SAMPLE_RATE_HZ
from kesheng.feedback.limits import MAX_AUDIO_SECONDS
from kesheng.recorder import turns as turns_module
from kesheng.recorder.turns import HandsFree, Phase, PushToTalk, Unattended
from tests.audio.recordings import at_level, silence, speech, tone

FIRST, SECOND = speech("praise_clear"), speech("complaint_pace")


def hear(turns, *sounds, block_s=0.1):
    sound, step = np.concatenate(sounds), round(block_s * SAMPLE_RATE_HZ)
    blocks = (sound[start : start + step] for start in range(0, len(sound), step))
    return [comment for block in blocks for comment in turns.push(block)]


def holds(comment, sound):
    return sound.tobytes() in comment.tobytes()


@settings(max_examples=5)
@given(thought_s=st.floats(0, 2), change_s=st.floats(3, 5), block_s=st.floats(0.01, 3))
def test_a_pause_for_thought_keeps_one_vote_and_a_longer_one_starts_the_next(
    thought_s, change_s, block_s
):
    turns = HandsFree()
    one_student = np.concatenate([FIRST, silence(thought_s), FIRST])

    first, second = hear(
        turns, silence(1), one_student, silence(change_s), SECOND, silence(8), block_s=block_s
    )

    assert holds(first, one_student)
    assert holds(second, SECOND)
    assert len(first) < len(one_student) + 1.5 * SAMPLE_RATE_HZ
    assert turns.finish() == []


def test_a_pause_is_found_in_a_humming_room():
    sound = np.concatenate([silence(3), FIRST, silence(3.5), SECOND, silence(6)])
    hum = at_level(np.random.default_rng(0).normal(size=len(sound)), -45)
    assert len(hear(HandsFree(), sound + hum)) == 2


def test_the_pause_can_be_longer():
    assert len(hear(HandsFree(5), FIRST, silence(4), SECOND, silence(8))) == 1


def test_finishing_keeps_the_words_that_the_detector_has_not_reached():
    turns, words = HandsFree(), FIRST[: round(1.5 * SAMPLE_RATE_HZ)]
    assert hear(turns, silence(1), words) == []
    [comment] = turns.finish()
    assert holds(comment, words)


def test_noise_is_no_comment():
    turns = HandsFree()
    assert hear(turns, silence(1), tone(1), silence(1), tone(0.05), silence(1)) == []
    assert turns.finish() == []


def test_two_taps_make_one_comment_however_long_its_pauses():
    turns, said = PushToTalk(), np.concatenate([FIRST, silence(6), FIRST])
    assert hear(turns, SECOND, said[:4000]) == []  # the finger is a quarter of a second late
    assert not turns.is_listening
    turns.press()
    assert hear(turns, said[4000:]) == []
    turns.press()

    [comment] = hear(turns, silence(1), SECOND)

    assert holds(comment, said)
    assert len(comment) < len(said) + 1.5 * SAMPLE_RATE_HZ
    assert turns.finish() == []


def test_a_held_key_records_until_it_is_released():
    turns = PushToTalk()
    for block in np.array_split(FIRST, 100):
        turns.press()
        assert turns.push(block) == []
    [comment] = hear(turns, silence(1))
    assert holds(comment, FIRST)


def test_a_key_pressed_by_mistake_is_no_comment():
    turns = PushToTalk()
    turns.press()
    turns.press()
    assert hear(turns, silence(1)) == []
    assert turns.phase is Phase.WAITING


def test_a_speaker_past_the_limit_still_has_one_vote():
    turns = PushToTalk()
    turns.press()
    assert hear(turns, np.resize(FIRST, (MAX_AUDIO_SECONDS + 20) * SAMPLE_RATE_HZ)) == []
    assert turns.phase is Phase.FULL
    [comment] = turns.finish()
    assert len(comment) / SAMPLE_RATE_HZ == pytest.approx(MAX_AUDIO_SECONDS - 1)


def test_in_a_room_a_turn_that_is_left_ends_by_silence_or_is_dropped(monkeypatch):
    turns = Unattended()
    turns.press()
    [comment] = hear(turns, FIRST, silence(11), SECOND)
    assert holds(comment, FIRST)
    assert not holds(comment, SECOND[:SAMPLE_RATE_HZ])

    monkeypatch.setattr(turns_module, "_MAX_SAMPLES", len(FIRST))
    monkeypatch.setattr(turns_module, "_OVERTIME_SAMPLES", SAMPLE_RATE_HZ)
    turns.press()
    assert hear(turns, FIRST, SECOND) == []
    assert turns.finish() == []
