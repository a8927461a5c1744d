"""A private PulseAudio whose only microphone hears what is played into it."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.audio.recordings import encode
from tests.service_helpers import eventually

PACKAGES = "libportaudio2, pulseaudio, pulseaudio-utils and libasound2-plugins"


class SoundServer:
    def __init__(self, folder):
        self._folder = folder
        self._socket = folder / "socket"
        # The only ALSA device, so that no test can open a developer's real microphone.
        (folder / "alsa.conf").write_text("pcm.default { type pulse }\n", encoding="utf-8")
        (folder / "client.conf").write_text("autospawn = no\n", encoding="utf-8")
        self.variables = {
            "ALSA_CONFIG_PATH": str(folder / "alsa.conf"),
            "PULSE_SERVER": f"unix:{self._socket}",
            "PULSE_CLIENTCONFIG": str(folder / "client.conf"),
            "PULSE_COOKIE": str(folder / "cookie"),
            "PULSE_RUNTIME_PATH": str(folder),
            "PULSE_STATE_PATH": str(folder),
        }
        self._environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **self.variables}

    def plug_in(self):
        self._socket.unlink(missing_ok=True)
        options = "-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --realtime=no"
        modules = [
            "module-null-sink rate=48000 channels=2 norewinds=1",
            f"module-native-protocol-unix auth-anonymous=1 socket={self._socket}",
        ]
        self._process = subprocess.Popen(
            ["pulseaudio", *options.split(), *(f"--load={module}" for module in modules)],
            env=self._environment,
            stderr=subprocess.DEVNULL,
        )
        eventually(lambda: self._socket.exists() or self._process.poll() is not None)
        assert self._process.poll() is None, "pulseaudio did not start"

    def unplug(self):
        self._process.kill()
        self._process.wait()

    def is_recorded(self):
        """Say whether any program holds the microphone open."""
        command = ["pactl", "list", "short", "source-outputs"]
        return bool(subprocess.check_output(command, env=self._environment, timeout=180).strip())

    def play(self, samples):
        """Return once it has all been heard."""
        path = self._folder / "played.wav"
        path.write_bytes(encode(samples))
        subprocess.run(["paplay", path], env=self._environment, check=True, timeout=180)


@contextmanager
def running_sound_server():
    if not (shutil.which("pulseaudio") and shutil.which("paplay")):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"A virtual microphone needs Debian's {PACKAGES}.")
    # Not pytest's folder: the path of a socket must be short.
    with tempfile.TemporaryDirectory() as folder:
        server = SoundServer(Path(folder))
        server.plug_in()
        try:
            yield server
        finally:
            server.unplug()
