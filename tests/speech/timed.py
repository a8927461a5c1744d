"""Transcripts with made-up times."""

from kesheng.speech.timing import TimedSegment


def spoken(text, start_s=0, character_s=0.25):
    """At an even pace. A | in the text is a pause of half a second."""
    clock_s, spans = start_s, []
    for character in text:
        if character == "|":
            clock_s += 0.5
        else:
            spans.append((clock_s, clock_s := clock_s + character_s * character.isalnum()))
    return TimedSegment(start_s, clock_s, text.replace("|", ""), tuple(spans))
