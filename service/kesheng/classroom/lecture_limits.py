"""What one lecture may hold. Apart from `limits`, so that decoders need not load `speech`."""

from kesheng.speech.batch.run import MAX_HOURS

MAX_LECTURE_HOURS = MAX_HOURS
MAX_LECTURE_BYTES = 4 * 2**30
LECTURE_LIMITS = (
    f"A lecture may be at most {MAX_LECTURE_HOURS} hours and {MAX_LECTURE_BYTES // 2**30} GB."
)
