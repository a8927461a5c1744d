"""Train the adapter and heads that make a pretrained encoder read classroom comments.

python models/encoder/train.py reviews.csv.gz PRETRAINED_FOLDER [--output FILE]

PRETRAINED_FOLDER holds model.safetensors and tokenizer.json of google-bert/bert-base-chinese.
This needs PyTorch: pip install -e '.[training]'.
"""

import argparse
import json
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import torch
from network import Network
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from variation import Homophones, epoch_of

from kesheng.bundling.marked import concerns_marked, read_marked
from kesheng.bundling.sources import Example, read_examples
from kesheng.opinion.tokens import Passage, Tokens
from kesheng.opinion.topics import KINDS, TOPICS
from kesheng.text.sounds import rough_sound

LABELS = Path(__file__).parents[1]
SEED = 0
BATCH_TOKENS = 640
# Batches of one length would each hold one source, so a step takes in several.
BATCHES_A_STEP = 2
WARM_UP_STEPS = 40
REPORT_STEPS = 25
# Going on from a trained adapter, steps of the full length would undo what it knows.
PACE_WHEN_GOING_ON = 0.45
REPEATS_OF_NEW_TALK = 2
# Short of certainty, so that what a school teaches naive Bayes can still outweigh the encoder.
LABEL_SMOOTHING = 0.01
# A sound starts as this share of what its characters have in common.
SOUND_SHARE = 0.3

Row = tuple[Example, Passage]


def sound_embeddings(
    examples: Sequence[Example], pretrained: Path, words: Tensor
) -> tuple[list[str], Tensor]:
    """Return the sounds, and a row for each that follows a row of zeros for what has none."""
    ids = Tokenizer.from_file(str(pretrained / "tokenizer.json")).get_vocab()
    seen = Counter(character for each in examples for character in each.text)
    spelled = defaultdict(list)
    for token in sorted(ids):
        if len(token) == 1 and not token.isascii() and (sound := rough_sound(token)[0]).isascii():
            spelled[sound].append(token)

    def mean(characters: Sequence[str]) -> Tensor:
        weights = torch.tensor([seen[each] + 1.0 for each in characters]).sqrt()
        return weights @ words[[ids[each] for each in characters]] / weights.sum()

    centre = mean([each for characters in spelled.values() for each in characters])
    rows = [SOUND_SHARE * (mean(characters) - centre) for characters in spelled.values()]
    return list(spelled), torch.stack([torch.zeros_like(centre), *rows])


def batches(examples: Sequence[Example], tokens: Tokens) -> Iterator[list[Row]]:
    rows = [(each, found[0]) for each in examples if len(found := tokens.passages(each.text)) == 1]
    random.shuffle(rows)
    batch: list[Row] = []
    for row in sorted(rows, key=lambda row: len(row[1].ids)):
        if (len(batch) + 1) * len(row[1].ids) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(row)
    yield batch


def loss_of(network: Network, batch: Sequence[Row]) -> Tensor:
    """Return the sum of the comments' losses. A label may allow several answers, or any."""
    ids, sounds = (
        pad_sequence([torch.tensor(getattr(passage, name)) for _, passage in batch], True)
        for name in ("ids", "sounds")
    )
    verdicts, kinds, topics = network(ids, sounds)
    truth, known = torch.zeros_like(verdicts), torch.ones_like(verdicts)
    allowed = torch.ones_like(kinds), torch.ones_like(topics)
    share = torch.zeros(ids.shape)
    for row, (example, passage) in enumerate(batch):
        praises, faults = (example.label in (each, "mixed") for each in ("positive", "negative"))
        truth[row] = torch.tensor([praises, faults, bool(concerns_marked(example.marks))])
        known[row, :2] = bool(example.label)
        for start, end, *answers in example.marks:
            inside = [at for at, (a, b) in enumerate(passage.spans) if start <= a < b <= end]
            for mask, names, given in zip(allowed, (KINDS, TOPICS), answers, strict=True):
                mask[row, inside] = torch.tensor([float(name in given) for name in names])
            share[row, inside] = 1 / max(len(inside), 1)
    truth = truth * (1 - 2 * LABEL_SMOOTHING * truth) + LABEL_SMOOTHING * torch.tensor([1, 1, 0])
    loss = functional.binary_cross_entropy_with_logits(verdicts, truth, known, reduction="sum")
    for scores, mask in zip((kinds, topics), allowed, strict=True):
        loss -= (share * (scores.log_softmax(-1) + mask.log()).logsumexp(-1)).sum()
    return loss


def descend(
    network: Network, all_batches: Sequence[list[Row]], pace: float
) -> Iterator[tuple[int, int, float]]:
    """Train, and now and then yield the step, the number of steps and the recent loss."""
    steps = len(all_batches) // BATCHES_A_STEP
    rows_a_step = sum(map(len, all_batches)) / steps
    parameters = list(network.parameters())
    optimizer = torch.optim.AdamW(
        network.parameter_groups(pace), betas=(0.9, 0.98), weight_decay=0.0, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
    )

    def loss_and_slopes(batch: Sequence[Row]) -> tuple[float, tuple[Tensor, ...]]:
        loss = loss_of(network, batch) / rows_a_step
        return loss.item(), torch.autograd.grad(loss, parameters)

    recent = 0.0
    # A core for each batch is quicker than every core for each small product.
    with ThreadPoolExecutor(initializer=torch.set_num_threads, initargs=(1,)) as cores:
        for step in range(1, steps + 1):
            own = all_batches[(step - 1) * BATCHES_A_STEP : step * BATCHES_A_STEP]
            losses, slopes = zip(*cores.map(loss_and_slopes, own), strict=True)
            for parameter, *parts in zip(parameters, *slopes, strict=True):
                parameter.grad = sum(parts[1:], parts[0])
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimizer.step()
            schedule.step()
            recent += sum(losses)
            if step % REPORT_STEPS == 0 or step == steps:
                yield step, steps, recent / ((step - 1) % REPORT_STEPS + 1)
                recent = 0.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("pretrained", type=Path)
    parser.add_argument("--epochs", type=int, default=7)
    parser.add_argument("--layers", type=int, default=8, help="how many of the 12 to keep")
    parser.add_argument("--start", type=Path, help="an adapter to go on from, after adding lines")
    parser.add_argument("--new", type=Path, nargs="+", default=[], help="talk to show more often")
    parser.add_argument("--output", type=Path, default=Path("adapter.safetensors"))
    options = parser.parse_args()
    random.seed(SEED)
    torch.manual_seed(SEED)
    torch.set_num_threads(1)

    examples = [
        each
        for each in read_examples(options.reviews, LABELS)
        if each.source != "stars" and not each.is_for_development
    ]
    new = {each.text for path in options.new for each in read_marked(path)}
    examples += REPEATS_OF_NEW_TALK * [each for each in examples if each.text in new]
    pretrained = load_file(options.pretrained / "model.safetensors")
    words = pretrained["bert.embeddings.word_embeddings.weight"]
    sounds, sound_rows = sound_embeddings(examples, options.pretrained, words)
    tokens, homophones = Tokens(options.pretrained / "tokenizer.json", sounds), Homophones(examples)
    network = Network(pretrained, sound_rows, options.layers)
    if options.start:
        network.restore(load_file(options.start))
    names = {"sounds": sounds, "kinds": KINDS, "topics": TOPICS}

    shuffled = [
        random.sample(epoch, len(epoch))
        for epoch in (
            list(batches(epoch_of(examples, homophones), tokens)) for _ in range(options.epochs)
        )
    ]
    began = time.monotonic()
    pace = PACE_WHEN_GOING_ON if options.start else 1.0
    for step, steps, loss in descend(network, list(chain.from_iterable(shuffled)), pace):
        print(
            f"step {step} of {steps}: loss {loss:.3f}, {time.monotonic() - began:.0f} s", flush=True
        )
        save_file(network.trained(), options.output, {"names": json.dumps(names)})


if __name__ == "__main__":
    main()
