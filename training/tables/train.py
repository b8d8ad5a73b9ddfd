#!/usr/bin/env python3
"""Trains the plan ranker, and writes it and its words into the package. Then run confidence.py."""

import argparse
import math
import pickle
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from examples import Example, gather, right_plans
from network import Ranker
from torch import Tensor
from vocabulary import distil

from askance._tables.candidates import Candidates
from askance._tables.features import features_of
from askance._tables.links import Vocabulary, Wording
from askance._tables.ranker import GRAPH, WORDS

_BATCH, _RATE = 12, 2.5e-3
_HARDEST = 160  # wrong plans of a question that are learnt from
_FORGOTTEN = 0.08  # the share of a question's words that are taken for unknown ones
_REPEATS = {"tatqa": 2, "records": 2}

_T = TypeVar("_T")


class Lesson(NamedTuple):
    source: str
    is_held_out: bool
    features: dict[str, np.ndarray]
    right: np.ndarray


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("work", type=Path, help="a folder that keeps what need not be made again")
    parser.add_argument("--epochs", type=int, default=7)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    examples = gather(args.data)
    texts = [*{each.question for each in examples}, *{each.text.partition("\n")[0] for each in examples}]
    words, vectors = _kept(args.work / "words.pickle", lambda: distil(sorted(texts)))
    vocabulary = Vocabulary(words, vectors)
    lessons = _kept(args.work / "lessons.pickle", lambda: _lessons(examples, vocabulary))
    ranker = _trained(lessons, args.epochs)
    np.savez_compressed(WORDS, words=np.frombuffer(" ".join(words).encode(), np.uint8), vectors=vectors)
    _export(ranker, _tensors(lessons[0]))


def _kept(path: Path, make: Callable[[], _T]) -> _T:
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    made: _T = pickle.loads(path.read_bytes())
    return made


def _lessons(examples: Sequence[Example], vocabulary: Vocabulary) -> list[Lesson]:
    lessons = []
    for example in sorted(examples, key=lambda each: (each.text, each.title)):
        if table := example.table:
            candidates = Candidates(table, Wording(example.question, vocabulary))
            features = features_of(candidates, is_pointed_at=example.is_pointed_at)
            right = right_plans(example, candidates)
            lessons.append(
                Lesson(example.source, example.is_held_out, features, np.append(right, not right.any()))
            )
    return lessons


def _tensors(lesson: Lesson) -> dict[str, Tensor]:
    return {name: torch.from_numpy(each) for name, each in lesson.features.items()}


def _trained(lessons: Sequence[Lesson], epochs: int) -> Ranker:
    """Many plans hit an answer by luck, so the loss is the likelihood of all that do, together."""
    taught = [each for each in lessons if not each.is_held_out for _ in range(_REPEATS.get(each.source, 1))]
    ranker, chance = Ranker(_tensors(lessons[0])), random.Random(0)
    optimiser = torch.optim.AdamW(ranker.parameters(), _RATE, weight_decay=0.05, fused=True)
    steps = epochs * math.ceil(len(taught) / _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _RATE, steps, pct_start=0.08, anneal_strategy="linear"
    )
    for epoch in range(epochs):
        ranker.train()
        chance.shuffle(taught)
        for start in range(0, len(taught), _BATCH):
            torch.stack([_loss(ranker, each) for each in taught[start : start + _BATCH]]).sum().backward()
            torch.nn.utils.clip_grad_norm_(ranker.parameters(), 2.0 * _BATCH)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        print(
            f"epoch {epoch + 1}:",
            _accuracy(ranker.eval(), [each for each in lessons if each.is_held_out]),
            flush=True,
        )
    return ranker


def _loss(ranker: Ranker, lesson: Lesson) -> Tensor:
    given, right = _tensors(lesson), torch.from_numpy(lesson.right)
    is_kept = torch.rand(len(given["words"])) > _FORGOTTEN
    given |= {"words": given["words"] * is_kept}
    parts, plans, traits = ranker.parts(given), given["plans"], given["plan_traits"]
    if len(plans) > 2 * _HARDEST:
        with torch.no_grad():
            scores = ranker.scores(parts, plans, traits)[:-1]
        chosen = (scores + 1000 * right[:-1]).topk(min(_HARDEST + int(right.sum()), len(plans))).indices
        plans, traits, right = plans[chosen], traits[chosen], torch.cat([right[chosen], right[-1:]])
    scores = ranker.scores(parts, plans, traits)
    return scores.logsumexp(0) - scores[right].logsumexp(0)


def _accuracy(ranker: Ranker, lessons: Sequence[Lesson]) -> str:
    """For each source, how often the likeliest choice is a right plan, and how often it is a wrong one."""
    found = defaultdict(list)
    with torch.no_grad():
        for lesson in lessons:
            best = int(ranker(_tensors(lesson)).argmax())
            is_a_plan = best < len(lesson.right) - 1
            found[lesson.source].append(
                (is_a_plan and lesson.right[best], is_a_plan and not lesson.right[best])
            )
    return "; ".join(
        "{} {:.2f} {:.2f}".format(source, *np.mean(each, 0)) for source, each in sorted(found.items())
    )


def _export(ranker: Ranker, example: dict[str, Tensor]) -> None:
    axes = {name: {0: name.split("_")[0].removesuffix("s")} for name in example}
    for name, axis in (("column_links", 1), ("condition_words", 1), ("filter_words", 2)):
        axes[name][axis] = "word"
    torch.onnx.export(
        ranker,
        (example, {}),
        GRAPH,
        input_names=list(example),
        output_names=["logits"],
        dynamic_axes=axes,
        dynamo=False,
    )


if __name__ == "__main__":
    main()
