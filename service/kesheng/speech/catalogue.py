"""List the speech models that Kesheng can download, best first."""

from dataclasses import dataclass

from kesheng.pretrained.offers import Archive, HubFiles, Offer

# What the converter needs of a Whisper model in Hugging Face's own format.
UNCONVERTED_WHISPER_FILES = (
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "model.safetensors",
)


@dataclass(frozen=True, slots=True)
class SpeechOffer(Offer):
    # Names that its folder has when someone fetched it by hand.
    aliases: tuple[str, ...] = ()
    # Too often wrong to score a class with, unless nothing better can be had.
    stopgap: bool = False
    runs_on_gpu: bool = False


_SENSEVOICE_FOLDER = "sherpa-onnx-sense-voice-zh-en-ja-ko-yue-2024-07-17"
_SENSEVOICE = SpeechOffer(
    "sensevoice-small",
    HubFiles(f"csukuangfj/{_SENSEVOICE_FOLDER}", ("model.int8.onnx", "tokens.txt")),
    240,
    "recommended; writes punctuation; FunASR model licence",
    aliases=(_SENSEVOICE_FOLDER, _SENSEVOICE_FOLDER.replace("yue", "yue-int8")),
    licence=(
        "SenseVoiceSmall is by Alibaba Group's FunAudioLLM, converted to ONNX by k2-fsa. Its "
        "FunASR model licence asks whoever uses or shares it to credit its source and authors, "
        "and to keep its name. Read it at "
        "https://github.com/modelscope/FunASR/blob/main/MODEL_LICENSE"
    ),
)


_WHISPER_REVISIONS = {
    "small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
}


def _whisper(size: str, download_mb: int, summary: str, *, stopgap: bool = False) -> SpeechOffer:
    name = f"whisper-{size}"
    source = HubFiles(f"openai/{name}", UNCONVERTED_WHISPER_FILES, _WHISPER_REVISIONS[size])
    return SpeechOffer(
        name,
        source,
        download_mb,
        summary,
        aliases=(f"faster-{name}",),
        stopgap=stopgap,
        runs_on_gpu=True,
    )


def _vosk(name: str, archive: str, download_mb: int, summary: str) -> SpeechOffer:
    source = Archive(f"https://alphacephei.com/vosk/models/{archive}.zip")
    return SpeechOffer(name, source, download_mb, summary, aliases=(archive,))


CATALOGUE = {
    offer.name: offer
    for offer in (
        _SENSEVOICE,
        _whisper("small", 970, "the next best; writes punctuation"),
        _vosk("vosk-cn", "vosk-model-cn-0.22", 1300, "streaming; needs several GB of memory"),
        _vosk("vosk-small-cn", "vosk-model-small-cn-0.22", 42, "streaming; for a weak PC"),
        _whisper("base", 293, "faster, with over twice the errors", stopgap=True),
        _whisper("tiny", 154, "fastest, and too often wrong to rely on", stopgap=True),
    )
}

# Good enough that a run with either needs no advice to get a better one.
RECOMMENDED = ("sensevoice-small", "whisper-small")
# What a first run tries to download, in order.
AUTOMATIC_ORDER = (*RECOMMENDED, "vosk-small-cn")
GPU_DEFAULT = "whisper-small"


def catalogue_name(folder_name: str) -> str:
    """Return the catalogue's name for a model fetched by hand, or else the folder's own."""
    offers = (offer for offer in CATALOGUE.values() if folder_name in offer.aliases)
    return next((offer.name for offer in offers), folder_name)


def name_for_repository(repository: str) -> str:
    """Return what a model from the hub is called on disk."""
    for offer in CATALOGUE.values():
        if isinstance(offer.source, HubFiles) and offer.source.repository == repository.lower():
            return offer.name
    return repository.lower().replace("/", "--")


def is_stopgap(name: str) -> bool:
    """Tell whether a model is a last resort, whoever published it.

    For example, systran--faster-whisper-tiny counts as whisper-tiny.
    """
    offer = CATALOGUE.get(catalogue_name(name.rpartition("--")[2]))
    return offer is not None and offer.stopgap
