"""How well open answers are grouped, as the adjusted Rand index against known groups.

python benchmarks/answer_groups.py models/answers/heldout_a.tsv... [--show]
"""

import argparse
import time
from pathlib import Path
from statistics import mean

from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

from kesheng.bundling.answer_sets import AnswerSet, read_answer_sets
from kesheng.opinion.group_labels import label_groups
from kesheng.opinion.meaning import group_by_meaning
from kesheng.opinion.quotes import Mention, group_alike
from kesheng.opinion.reader import bundled_reader
from kesheng.settings import Settings
from kesheng.text.normalize import normalize


def places(groups: list[list[int]]) -> list[int]:
    return [place for _, place in sorted((n, at) for at, group in enumerate(groups) for n in group)]


def grouped(answers: AnswerSet, reader: str = "encoder") -> list[list[int]]:
    return group_by_meaning(
        answers.question, answers.texts, bundled_reader(Settings(reader=reader))
    )


def by_wording(answers: AnswerSet) -> list[int]:
    mentions = (Mention(n, text, normalize(text), 1) for n, text in enumerate(answers.texts))
    return places([[each.respondent for each in group] for group in group_alike(mentions)])


def by_k_means(answers: AnswerSet) -> list[int]:
    vectors = TfidfVectorizer(analyzer="char", ngram_range=(1, 2)).fit_transform(answers.texts)
    return KMeans(len(set(answers.groups)), n_init=10, random_state=0).fit_predict(vectors).tolist()


METHODS = {
    "by meaning": lambda answers: places(grouped(answers)),
    "by meaning, with no encoder": lambda answers: places(grouped(answers, "naive-bayes")),
    "by wording, as the digest does": by_wording,
    "TF-IDF k-means, told how many groups": by_k_means,
}


def show(answers: AnswerSet) -> None:
    print(f"\n{answers.name}: {answers.question}")
    groups = [[answers.texts[n] for n in group] for group in grouped(answers)]
    for label, group in zip(label_groups(answers.question, groups), groups, strict=True):
        print(f"  {len(group):2} {label}: {' | '.join(group)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="print the groups and their labels")
    options = parser.parse_args()
    for path in options.files:
        classes = read_answer_sets(path)
        print(f"{path.name}: {len(classes)} classes, {sum(len(c.texts) for c in classes)} answers")
        for name, method in METHODS.items():
            method(classes[0])  # to load its models
            began = time.process_time()
            scores = [adjusted_rand_score(each.groups, method(each)) for each in classes]
            cpu_s = (time.process_time() - began) / len(classes)
            print(
                f"  {name:38} mean {mean(scores):.3f}, worst {min(scores):.3f}, "
                f"best {max(scores):.3f}, {cpu_s:.2f} s of CPU a class"
            )
        for answers in classes if options.show else ():
            show(answers)


if __name__ == "__main__":
    main()
