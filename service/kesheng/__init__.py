"""Kesheng (课声): offline classroom feedback, from spoken Mandarin to a teaching score."""

import os

# Nothing may call home, and both libraries read their switch when they are first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
