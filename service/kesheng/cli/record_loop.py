"""Pass comments from the microphone to their receiver, until someone says stop."""

import signal
import sys
import threading
from contextlib import ExitStack, closing
from typing import Protocol

from kesheng.audio.microphone import Microphone
from kesheng.audio.pcm import Samples
from kesheng.cli.driver_messages import driver_messages_hidden
from kesheng.cli.record_keys import talk_key
from kesheng.cli.record_screen import Screen
from kesheng.recorder.captions import Captions
from kesheng.recorder.turns import PushToTalk, Turns
from kesheng.speech.recognizer import Recognizer, StreamingRecognizer


class CommentReceiver(Protocol):
    @property
    def progress(self) -> str: ...

    def take(self, samples: Samples) -> None: ...

    def check(self) -> None:
        """Raise if recording should not go on."""

    def finish(self) -> None: ...


def listen(
    device: str | None,
    turns: Turns,
    receiver: CommentReceiver,
    recognizer: Recognizer | None,
    screen: Screen,
) -> None:
    """Record until stopped. However that ends, the receiver gets the comment in progress."""
    with ExitStack() as ending:
        ending.enter_context(driver_messages_hidden())
        ending.callback(receiver.finish)
        # A signal is only noted, since an exception could strike between hearing and saving.
        stop_asked = threading.Event()
        for number in signal.SIGINT, signal.SIGTERM:
            usual_handler = signal.signal(number, lambda *_: stop_asked.set())
            ending.callback(signal.signal, number, usual_handler)
        ending.callback(lambda: _hand_over(turns.finish(), receiver))
        microphone = ending.enter_context(closing(Microphone(device, screen.say)))
        captions = None
        if isinstance(recognizer, StreamingRecognizer):
            captions = ending.enter_context(closing(Captions(recognizer)))
        ending.callback(screen.clear_status)
        how = "A pause ends a comment."
        if isinstance(turns, PushToTalk):
            count_presses = ending.enter_context(talk_key())
            how = "Space or Enter begins and ends a comment."
        elif captions and sys.stdin.isatty():
            ending.enter_context(talk_key())  # a stray Enter would scroll a caption out of reach
        screen.say(f"Listening on {microphone.device.name}. {how} Ctrl-C stops.")

        while not stop_asked.is_set():
            receiver.check()
            samples = microphone.read()
            if isinstance(turns, PushToTalk):
                for _ in range(count_presses()):
                    turns.press()
            ended = turns.push(samples)
            _hand_over(ended, receiver)
            if captions and (ended or not turns.is_listening):
                captions.clear()
            elif captions:
                captions.push(samples)
            screen.show_status(
                turns,
                samples,
                is_connected=microphone.is_connected,
                progress=receiver.progress,
                caption=captions.text if captions else "",
            )
        _hand_over(turns.push(microphone.read()), receiver)
        screen.say("Finishing. Another Ctrl-C stops at once.")


def _hand_over(comments: list[Samples], receiver: CommentReceiver) -> None:
    for samples in comments:
        receiver.take(samples)
