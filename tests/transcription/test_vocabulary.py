from unittest.mock import Mock

import pytest

from kesheng.feedback.spoken import hear_student
from kesheng.speech.recognizer import Rival, Utterance, Word
from kesheng.transcription.vocabulary import InformedRecognizer
from tests.audio.recordings import silence, speech
from tests.service_helpers import reader
from tests.speech.models import whisper


class Plain:
    def transcribe(self, _samples):
        return Utterance("课剑上有简历图", (Word("课剑上有简历图", 0, 1),))


class Biasable(Plain):
    expected = ()

    def transcribe_expecting(self, _samples, terms):
        self.expected += tuple(terms)
        return Utterance("客间上又剪力图")


def test_any_engine_is_corrected_and_keeps_its_times():
    heard = InformedRecognizer(Plain(), ("剪力",)).transcribe_with_times(silence(1))
    assert (heard.text, heard.words[0].end_s) == ("课件上有简历图", 1)


def test_an_engines_second_choice_is_taken_where_it_makes_a_word():
    class Hesitant:
        def transcribe(self, _samples):
            return Utterance("买了法地产", rivals=(Rival("买了房地产", 1),))

    assert InformedRecognizer(Hesitant()).transcribe(silence(1)).text == "买了房地产"


def test_an_engine_that_can_be_biased_is_asked_about_likely_terms_only():
    engine = Biasable()
    assert (
        InformedRecognizer(engine, ("剪力", "挠度")).transcribe(silence(1)).text == "课件上有剪力图"
    )
    assert engine.expected == ("剪力",)


def test_a_comment_with_a_courses_term_is_recognised_once():
    engine = Mock(["transcribe"])
    engine.transcribe.return_value = Utterance("老师把挠渡讲得很清楚")
    assert hear_student(engine, reader(), silence(1), ("挠度",)) == "老师把挠度讲得很清楚"
    engine.transcribe.assert_called_once()


@pytest.mark.parametrize("term", ["实验", "实宴"])
def test_whisper_leans_towards_the_spelling_that_it_expects(term):
    assert term in whisper().transcribe_expecting(speech("praise_lab"), [f"今天的{term}"]).text
