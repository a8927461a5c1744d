"""The speech models that Kesheng can download, best first."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class HubFiles:
    repository: str
    names: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Archive:
    url: str


@dataclass(frozen=True, slots=True)
class Offer:
    name: str
    source: HubFiles | Archive
    download_mb: int
    summary: str
    # Names that its folder has when someone fetched it by hand.
    aliases: tuple[str, ...] = ()
    # Too often wrong to score a class with, unless nothing better can be had.
    stopgap: bool = False


def _whisper(size: str, download_mb: int, summary: str, *, stopgap: bool = False) -> Offer:
    files = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
    source = HubFiles(f"openai/whisper-{size}", files)
    aliases = (f"faster-whisper-{size}",)
    return Offer(f"whisper-{size}", source, download_mb, summary, aliases, stopgap)


def _vosk(name: str, archive: str, download_mb: int, summary: str) -> Offer:
    source = Archive(f"https://alphacephei.com/vosk/models/{archive}.zip")
    return Offer(name, source, download_mb, summary, aliases=(archive,))


CATALOGUE = {
    offer.name: offer
    for offer in (
        _whisper("small", 970, "recommended; writes punctuation"),
        _vosk("vosk-cn", "vosk-model-cn-0.22", 1300, "streaming; needs several GB of memory"),
        _vosk("vosk-small-cn", "vosk-model-small-cn-0.22", 42, "streaming; for a weak PC"),
        _whisper("base", 293, "faster, with over twice the errors", stopgap=True),
        _whisper("tiny", 154, "fastest, and too often wrong to rely on", stopgap=True),
    )
}

# What a first run tries to download, in order.
AUTOMATIC_ORDER = ("whisper-small", "vosk-small-cn")
