"""Choosing a device. tests/cli/test_record.py records from one."""

import pytest

from kesheng.audio.microphone import Device, choose_device
from kesheng.errors import BadInput, NotFound


def device(number, name, driver="MME", is_default=False):
    return Device(number, name, driver, 48_000, 2, is_default)


DEVICES = [
    device(0, "麦克风阵列 (Realtek Audio)"),
    device(1, "麦克风 (USB Audio)", is_default=True),
    device(2, "麦克风"),
    device(7, "麦克风 (USB Audio)", "Windows WASAPI"),
]


@pytest.mark.parametrize(
    ("wanted", "number"), [(None, 1), ("7", 7), ("usb", 1), ("阵列", 0), ("麦克风", 2)]
)
def test_a_device_is_chosen_by_number_or_name(wanted, number):
    assert choose_device(DEVICES, wanted).number == number


def test_an_unknown_or_ambiguous_device_is_refused():
    with pytest.raises(NotFound, match="--list-devices"):
        choose_device(DEVICES, "3")
    with pytest.raises(BadInput, match=r"0 \(.*Realtek.*1 \(.*USB"):
        choose_device(DEVICES, "audio")


def test_a_device_is_known_again_under_another_card_number():
    before = device(2, "USB Mic: Audio (hw:1,0)", "ALSA")
    assert before.identity == device(5, "USB Mic: Audio (hw:2,0)", "ALSA").identity
    assert before.identity != device(2, "Webcam: Audio (hw:1,0)", "ALSA").identity
