import shutil
from unittest.mock import Mock

from kesheng.samples import clips

from kesheng.feedback.spoken import hear_student
from kesheng.pretrained.workspace import Observer
from kesheng.settings import Settings
from kesheng.speech.recognizer import Piece, Utterance, Word
from kesheng.speech.scoring import count_errors
from kesheng.transcription.language_model import language_model
from kesheng.transcription.vocabulary import InformedRecognizer, load_engine
from tests.audio.recordings import silence, speech
from tests.service_helpers import reader
from tests.speech.models import serve, whisper, whisper_folder
from tests.text.test_proofreading import unsure


class Plain:
    def transcribe(self, _samples):
        return Utterance("课剑上有简历图", (Word("课剑上有简历图", 0, 1),))


def test_any_engine_is_corrected_and_keeps_its_times():
    heard = InformedRecognizer(Plain(), Settings(), ("剪力",)).transcribe_with_times(silence(1))
    assert (heard.text, heard.words[0].end_s) == ("课件上有简历图", 1)


def test_a_comment_with_a_courses_term_is_recognised_once():
    engine = Mock(["transcribe"])
    engine.transcribe.return_value = Utterance("老师把挠渡讲得很清楚")
    text = hear_student(engine, Settings(), reader(), silence(1), ("挠度",))
    assert text == "老师把挠度讲得很清楚"
    engine.transcribe.assert_called_once()


def test_each_piece_of_an_utterance_is_proofread_where_it_stands():
    pieces = Piece("老师的生音太小了", unsure), Piece("图书管晚上关门", unsure)
    heard = Utterance("老师的生音太小了。Any questions? 图书管晚上关门", pieces=pieces)
    corrected = InformedRecognizer(Plain(), Settings()).respell(heard)
    assert corrected.text == "老师的声音太小了。Any questions? 图书馆晚上关门"
    assert not corrected.pieces


def test_a_real_whisper_makes_half_the_errors_when_it_is_proofread():
    informed, alone, corrected = InformedRecognizer(whisper(), Settings()), 0, 0
    for clip in clips():
        heard = whisper().transcribe(speech(clip.path.stem))
        alone += count_errors(clip.text, heard.text)
        corrected += count_errors(clip.text, informed.respell(heard).text)
    assert corrected <= alone / 2


def test_speech_is_heard_with_a_warning_when_the_language_model_cannot_be_had(
    tmp_path, monkeypatch, caplog
):
    with serve({}) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        settings = Settings(models=tmp_path)
        engine = load_engine(settings, whisper_folder(), Observer())
        assert hub.requests
    assert "more homophones will be wrong" in caplog.text
    assert "清楚" in InformedRecognizer(engine, settings).transcribe(speech()).text


def test_a_half_copied_language_model_is_named_and_done_without(tmp_path, caplog):
    whole, half = Settings().models / "bert-base-chinese", tmp_path / "bert-base-chinese"
    half.mkdir()
    shutil.copy(whole / "tokenizer.json", half)
    with (whole / "model.safetensors").open("rb") as file:
        (half / "model.safetensors").write_bytes(file.read(100_000))
    assert language_model(Settings(models=tmp_path)) is None
    assert f"{half} cannot be loaded" in caplog.text
