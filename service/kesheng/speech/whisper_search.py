"""Search for the likeliest tokens, under Whisper's rules for where a timestamp may stand."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kesheng.networks.weights import Floats
from kesheng.speech.whisper_runtime import BEAM_SIZE, Ids, Specials

# Each reading in the beam costs time, and one this far behind next to never wins.
HOPELESS_COST = 5.0
# Every token costs, so a reading that stops after one clause would beat one that goes on.
UNREAD_STEP_COST = 0.1
SILENT_LAST_STEPS = 50


class Reading(NamedTuple):
    log_probability: float
    ids: Ids


class Search(NamedTuple):
    specials: Specials
    unwanted_ids: Sequence[int]
    repetition_penalty: float
    sound_steps: int

    def best(self, predict: Callable[[Sequence[Ids]], Floats], max_tokens: int) -> Reading:
        """`predict` gives the log-probabilities of what follows each of several beginnings."""
        beam, best = [Reading(0, (self.specials.first_timestamp,))], Reading(-np.inf, ())
        for _ in range(max_tokens):
            rows = zip(beam, predict([each.ids for each in beam]), strict=True)
            longer = sorted((each for row in rows for each in self._continued(*row)), reverse=True)
            best = max([best, *(each for each in longer if each.ids[-1] == self.specials.end)])
            floor = max(best.log_probability, longer[0].log_probability - HOPELESS_COST)
            beam = [each for each in longer if each.log_probability > floor][:BEAM_SIZE]
            if not beam:
                return best._replace(ids=best.ids[:-1])
        return beam[0]

    def _continued(self, reading: Reading, scores: Floats) -> Iterator[Reading]:
        end, first_timestamp, ids = self.specials.end, self.specials.first_timestamp, reading.ids
        is_time = [each >= first_timestamp for each in ids[-2:]]
        has_opened, has_closed = all(is_time), is_time == [False, True]
        words = scores[: end + 1]
        words[self.unwanted_ids] = -np.inf
        words[[each for each in ids if each < end]] *= self.repetition_penalty
        if has_closed:
            words[:end] = -np.inf
        latest = max(each for each in ids if each >= first_timestamp)
        unread_steps = self.sound_steps - SILENT_LAST_STEPS - (latest - first_timestamp)
        words[end] -= UNREAD_STEP_COST * max(0, unread_steps)
        earliest = latest + (not has_closed)
        times = scores[:0] if has_opened else scores[earliest:]
        options = {}
        if len(times):
            # Neighbouring times are one reading, which would otherwise fill the beam.
            options[earliest + int(times.argmax())] = np.logaddexp.reduce(times)
        likeliest = max([words.max(), *options.values()])
        near = np.flatnonzero(words > likeliest - HOPELESS_COST)
        options |= {int(each): words[each] for each in near[words[near].argsort()[-BEAM_SIZE:]]}
        for token_id, score in options.items():
            yield Reading(reading.log_probability + float(score), (*ids, token_id))
