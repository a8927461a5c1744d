from pathlib import Path

import click

from kesheng.audio.microphone import choose_device, list_devices
from kesheng.cli import report
from kesheng.cli.record_loop import listen
from kesheng.cli.record_screen import Screen, print_devices
from kesheng.cli.school_model import school_reader
from kesheng.cli.speech_model import model_options, prepare_model
from kesheng.errors import BadInput, Conflict, NotFound
from kesheng.opinion.grade import summarize
from kesheng.recorder.client import Client, Destination, ServerUnavailable
from kesheng.recorder.scorer import Scorer
from kesheng.recorder.sender import Sender
from kesheng.recorder.spool import Spool
from kesheng.recorder.turns import DEFAULT_PAUSE_S, HandsFree, PushToTalk, Turns
from kesheng.settings import DEFAULT_PORT, Settings, load_settings
from kesheng.speech.engines import load_recognizer
from kesheng.speech.recognizer import Recognizer, StreamingRecognizer
from kesheng.transcription.vocabulary import InformedRecognizer

LOCAL_SERVER = f"http://127.0.0.1:{DEFAULT_PORT}"


@click.command()
@click.option("--lesson", metavar="CODE", help="Send comments to the lesson with this join code.")
@click.option("--server", metavar="URL", help=f"[default: public_url, or else {LOCAL_SERVER}]")
@click.option(
    "--token",
    envvar="KESHENG_TOKEN",
    show_envvar=True,
    help="From `kesheng token create --submit-only`. Tickets or a changing code need one.",
)
@click.option(
    "--certificate",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="Trust the server's self-made certificate.pem.",
)
@click.option("--list-devices", "only_list", is_flag=True, help="Show the microphones, and stop.")
@click.option("--device", metavar="NUMBER|NAME", help="A part of the name is enough.")
@click.option("--push-to-talk", is_flag=True, help="Record only when Space or Enter says so.")
@click.option(
    "--pause",
    "pause_s",
    metavar="SECONDS",
    type=click.FloatRange(1, 30),
    default=DEFAULT_PAUSE_S,
    show_default=True,
    help="The silence that ends a comment, hands-free.",
)
@model_options("--model-device")  # --device is the microphone
def command(
    lesson: str | None,
    server: str | None,
    token: str | None,
    certificate: Path | None,
    only_list: bool,
    device: str | None,
    push_to_talk: bool,
    pause_s: float,
    model: str | None,
    model_device: str | None,
) -> None:
    """Take comments at the room's microphone: send them to a lesson, or score them here."""
    if only_list:
        print_devices(list_devices())
        return
    settings = load_settings(device=model_device)
    turns = PushToTalk() if push_to_talk else HandsFree(pause_s)
    if lesson is not None:
        destination = Destination.typed(
            server or settings.public_url or LOCAL_SERVER,
            lesson,
            certificate or settings.tls_certificate or settings.home / "certificate.pem",
        )
        _send(settings, Client(destination, token and token.strip()), device, turns, model)
    elif server or certificate:
        raise BadInput("Name the lesson to send to, with --lesson CODE.")
    else:
        _score(settings, device, turns, model)


def _send(
    settings: Settings, client: Client, device: str | None, turns: Turns, model: str | None
) -> None:
    screen, spool = Screen(), Spool(settings.home)
    try:
        lesson = client.join()
    except ServerUnavailable as error:
        screen.say(f"{error} The join code is unchecked. Comments wait on this computer.")
    except (Conflict, NotFound):
        Sender(spool, client, screen.say).finish()  # what an earlier run left must not stay
        raise
    else:
        screen.say(f"Sending to {lesson.course} {lesson.title}".strip() + ".")
    recognizer = _load_engine(settings, model) if model else None
    if recognizer and not isinstance(recognizer, StreamingRecognizer):
        raise BadInput(f"With --lesson, --model is for live captions, and {model} gives none.")
    screen.say("发言即表示同意录音。声音转成文字后即删除，老师只看到不记名的文字。")
    screen.say("Speak only if you agree: your voice is erased, and the teacher reads the text.")
    listen(device, turns, Sender(spool, client, screen.say), recognizer, screen)


def _score(settings: Settings, device: str | None, turns: Turns, model: str | None) -> None:
    choose_device(list_devices(), device)  # fail before a model is downloaded
    screen = Screen()
    recognizer = _load_engine(settings, model)
    scorer = Scorer(InformedRecognizer(recognizer), school_reader(settings), screen.show_latest)
    listen(device, turns, scorer, recognizer, screen)
    report.print_summary(summarize([comment] for comment in scorer.comments))
    report.print_concerns(scorer.comments)


def _load_engine(settings: Settings, model: str | None) -> Recognizer:
    return load_recognizer(prepare_model(settings, model), device=settings.device)
