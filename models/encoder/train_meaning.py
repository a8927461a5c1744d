"""Train the adapter that places answers of one meaning close together.

python models/encoder/train_meaning.py PRETRAINED_FOLDER [--output FILE]

It goes on from the reader's adapter, which knows sounds and classroom talk. This needs PyTorch.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import torch
from network import WIDTH, Network
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from variation import Homophones

from kesheng.bundling.answer_sets import ALONE, read_answer_sets
from kesheng.bundling.marked import Marked, read_marked
from kesheng.opinion.adapter import BUNDLED_ADAPTER, bundled_adapter
from kesheng.opinion.tokens import Tokens
from kesheng.opinion.topics import FAULTS, PRAISING, QUESTIONS

LABELS = Path(__file__).parents[1]
SEED = 0
LAYERS = 8
PACE = 0.4
WARM_UP_STEPS = 15
TEMPERATURE = 0.1
TEXTS_PADDED_TOGETHER = 14
ADDED_VARIANCE = 4  # times the mean, so that whitening does not magnify noise
# Each epoch adds classes made up of the talk's remarks, so that its faults are not forgotten.
TALK_CLASSES, TOPICS_A_CLASS, REMARKS_A_TOPIC = 8, 8, 4
PRAISING_SHARE = 0.25
REMARK_CHARACTERS = range(4, 25)

OPENINGS = "嗯 呃 就是 那个 我觉得 老师 嗯就是那个 怎么说呢 主要是 感觉 我个人觉得 应该是"
ENDINGS = "吧 啊 这个 就这样 谢谢老师 什么的 嗯"
PUZZLED = (
    "{}没听懂 {}那里不太明白 {}能再讲一遍吗 {}这块有点懵 不太理解{} {}那部分没跟上 {}还是不会 "
    "{}讲得有点快没听懂 最没懂的是{} {}，完全没搞清楚 希望再讲讲{} 对{}还有点模糊"
)
PUZZLED_SHARE, OPENING_SHARE, ENDING_SHARE = 0.35, 0.2, 0.12
MAX_POINT_CHARACTERS = 12
MISHEARD_SHARE, MISHEARD_CHARACTER_SHARE = 0.25, 0.15
# These groups of muddiest.tsv name no point of the subject.
NO_POINT = (ALONE, "all", "board", "clear", "exam", "fast", "fine", "lost", "none", "sound")

Answers = list[tuple[Hashable, str]]  # one class's, each with its group


class Material:
    def __init__(self) -> None:
        self.muddiest, self.others = (
            [list(zip(each.groups, each.texts, strict=True)) for each in read_answer_sets(path)]
            for path in (LABELS / "answers/muddiest.tsv", LABELS / "answers/other_questions.tsv")
        )
        paths = sorted(set(LABELS.glob("talk/*.txt")) - {LABELS / "talk/development.txt"})
        talk = [line for path in paths for line in read_marked(path)]
        self._remarks = defaultdict(lambda: defaultdict(list))
        for line in talk:
            for start, end, (kind,), (topic,) in line.marks:
                text = line.text[start:end].strip("，。")
                if topic in FAULTS | QUESTIONS and len(text) in REMARK_CHARACTERS:
                    self._remarks[kind in PRAISING][topic].append(text)
        answers = [Marked(text, ()) for _, text in chain(*self.muddiest, *self.others)]
        self._homophones = Homophones(talk + answers)

    def epoch(self) -> list[Answers]:
        classes = [[(g, _puzzled(g, text)) for g, text in each] for each in self.muddiest]
        classes += self.others + [list(self._from_talk()) for _ in range(TALK_CLASSES)]
        random.shuffle(classes)
        return [[(group, self._spoken(text)) for group, text in each] for each in classes]

    def _from_talk(self) -> Iterator[tuple[str, str]]:
        remarks = self._remarks[random.random() < PRAISING_SHARE]
        topics = [topic for topic in remarks if len(remarks[topic]) > 2 * REMARKS_A_TOPIC]
        for topic in random.sample(topics, TOPICS_A_CLASS):
            yield from ((topic, text) for text in random.sample(remarks[topic], REMARKS_A_TOPIC))

    def _spoken(self, text: str) -> str:
        if random.random() < OPENING_SHARE:
            text = random.choice(OPENINGS.split()) + text
        if random.random() < ENDING_SHARE:
            text += random.choice(ENDINGS.split())
        share = MISHEARD_CHARACTER_SHARE * (random.random() < MISHEARD_SHARE)
        return "".join(self._homophones.mishear(c) if random.random() < share else c for c in text)


def _puzzled(group: str, text: str) -> str:
    """Put the same words round different points, so that those words come to count for nothing."""
    is_point = not group.startswith(ALONE) and group not in NO_POINT
    if is_point and len(text) <= MAX_POINT_CHARACTERS and random.random() < PUZZLED_SHARE:
        return random.choice(PUZZLED.split()).format(text)
    return text


def vectors_of(network: Network, tokens: Tokens, texts: Sequence[str]) -> Tensor:
    passages = [tokens.passages(text)[0] for text in texts]
    order = torch.tensor([len(each.ids) for each in passages]).argsort()
    sums = []
    for some in order.split(TEXTS_PADDED_TOGETHER):
        ids, sounds = (
            pad_sequence([torch.tensor(getattr(passages[n], name)) for n in some], True)
            for name in ("ids", "sounds")
        )
        sums.append((network.states(ids, sounds) * (ids > 0)[..., None]).sum(1))
    return functional.normalize(torch.cat(sums)[order.argsort()])


def loss_of(vectors: Tensor, groups: Sequence[Hashable]) -> Tensor:
    """Each answer should be nearer to each of its own group than to any of the class's others."""
    scores = vectors @ vectors.T / TEMPERATURE
    same = torch.tensor([[one == other for one in groups] for other in groups])
    others = scores.masked_fill(same, -torch.inf).logsumexp(1, keepdim=True)
    return functional.softplus(others - scores)[same.clone().fill_diagonal_(False)].mean()


def in_8_bits(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Store each low-rank matrix as whole steps, which keeps the package small."""
    stored = dict(tensors)
    for name in [name for name in tensors if name.endswith((".up", ".down"))]:
        matrix = tensors[name].float()
        step = matrix.abs().amax(0 if name.endswith(".up") else 1, keepdim=True) / 127
        stored |= {name: (matrix / step).round().to(torch.int8), f"{name}.step": step}
    return stored


def save(network: Network, tokens: Tokens, material: Material, path: Path) -> None:
    """Add a whitening, without which all the points of one subject would lie close together."""
    texts = [text for _, text in chain(*material.muddiest, *material.others)]
    with torch.no_grad():
        vectors = vectors_of(network.eval(), tokens, texts)
    variances, axes = torch.linalg.eigh(vectors.T.cov())
    whitening = axes / (variances / variances.mean() + ADDED_VARIANCE).sqrt()
    tensors = {name: each for name, each in network.trained().items() if "_head" not in name}
    tensors |= {"centre": vectors.mean(0), "whitening": whitening.half().contiguous()}
    names = {"sounds": bundled_adapter().names["sounds"]}
    save_file(in_8_bits(tensors), path, {"names": json.dumps(names)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pretrained", type=Path)
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--output", type=Path, default=Path("meaning.safetensors"))
    options = parser.parse_args()
    random.seed(SEED)
    torch.manual_seed(SEED)
    torch.set_num_threads(1)

    sounds = bundled_adapter().names["sounds"]
    tokens, material = Tokens(options.pretrained / "tokenizer.json", sounds), Material()
    pretrained = load_file(options.pretrained / "model.safetensors")
    network = Network(pretrained, torch.zeros(len(sounds) + 1, WIDTH), LAYERS)
    network.restore(load_file(BUNDLED_ADAPTER))
    epochs = [material.epoch() for _ in range(options.epochs)]
    steps = sum(map(len, epochs))
    optimizer = torch.optim.AdamW(
        network.parameter_groups(PACE), betas=(0.9, 0.98), weight_decay=0.0, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
    )
    for number, classes in enumerate(epochs, 1):
        total = 0.0
        for answers in classes:
            groups, texts = zip(*answers, strict=True)
            loss = loss_of(vectors_of(network, tokens, texts), groups)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {number}: loss {total / len(classes):.3f}", flush=True)
    save(network, tokens, material, options.output)


if __name__ == "__main__":
    main()
