#!/usr/bin/env python3
"""Writes the near-miss verifier's training pairs, for `askance forge train --role verify`.

A pair is labelled true if the second text bears out the first, which is a statement or a question.
Apart from PAWS, the labels come from the edits below, and nobody has checked them.
"""

import argparse
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from public_data import FIELDS, Row, rows_of, training_questions, write_rows
from synthetic.manuals import Inventor

from askance._text.sentences import sentences
from askance._text.terms import stems

_DEEDS, _STATEMENTS = 2200, 2200
_ONE_WAY = (
    "report to", "depend on", "take over", "own", "feed", "control", "lend money to", "belong to",
    "deliver to", "trigger", "override", "work for", "call", "protect", "follow", "rent a hall from",
    "power", "answer to",
)  # fmt: skip
_BOTH_WAYS = ("compete with", "cooperate with", "meet", "resemble", "share a site with", "trade with")
_CIRCUMSTANCES = (
    ("", ""),
    ("", " every month"),
    ("Since 2015, ", ""),
    ("", " to save costs"),
    ("At the port ", ""),
)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*")
_NUMBER = re.compile(r"\d+")
_AUXILIARY = re.compile(r"\b(is|are|was|were|can|could|will|would|does|did|must|should|may)\b(?! not)")
_NEGATION = re.compile(r" (?:not|never)\b(?! only)|(?<!ca)n't")
_ASIDE = re.compile(r" \([^)]*\)|, (?:which|who|where|but|although) .*(?=\.$)|^(?:In|On|After|By) [^,]*, ")
_DATED = re.compile(r"([A-Z][^,]{2,50}?) (was|were) ([^,;]+?) in (?:[A-Z][a-z]+ )?\d{4}\b")

Edit = Callable[[str, str, random.Random], str | None]


def swap_names(text: str, evidence: str, rng: random.Random) -> str | None:
    """Not the members of a list, whose order means nothing."""
    names = [name for name in _NAME.finditer(text) if name[0] in evidence]
    if len(names) < 2:
        return None
    one, other = sorted(rng.sample(names, 2), key=lambda name: name.start())
    between = text[one.end() : other.start()]
    if one[0] == other[0] or re.search(r",|\b(?:and|or)\b", between):
        return None
    return text[: one.start()] + other[0] + between + one[0] + text[other.end() :]


def change_number(text: str, evidence: str, rng: random.Random) -> str | None:
    """Versions and identifiers are changed too, since they have digits."""
    if not (numbers := [number for number in _NUMBER.finditer(text) if number[0] in evidence]):
        return None
    number = rng.choice(numbers)
    at = rng.randrange(max(number.start(), number.end() - 2), number.end())
    return text[:at] + rng.choice([digit for digit in "123456789" if digit != text[at]]) + text[at + 1 :]


def negate(text: str, evidence: str, rng: random.Random) -> str | None:
    if _NEGATION.search(text):
        return _NEGATION.sub("", text, count=1)
    if _NEGATION.search(evidence) or not _AUXILIARY.search(text):
        return None
    return _AUXILIARY.sub(rng.choice([r"\1 not", r"\1 not", r"\1 never"]), text, count=1)


_EDITS: tuple[Edit, ...] = (swap_names, change_number, negate)


def with_near_miss(source: str, text: str, evidence: str, rng: random.Random) -> Iterator[Row]:
    yield {"a": text, "b": evidence, "label": True, "source": source}
    if edited := [changed for edit in _EDITS if (changed := edit(text, evidence, rng))]:
        yield {"a": rng.choice(edited), "b": evidence, "label": False, "source": source}


def from_paws(folder: Path) -> Iterator[Row]:
    for row in rows_of(folder / "pairs-train.jsonl.gz"):
        yield {"a": row["a"], "b": row["b"], "label": row["same"], "source": "paws"}


def from_questions(folder: Path, rng: random.Random) -> Iterator[Row]:
    corpus = {row["id"]: row["text"] for row in rows_of(folder / "corpus.jsonl.gz")}
    for row in training_questions(folder, "training"):
        texts = [corpus[id_] for id_ in row["evidence"]]
        every = [sentence.of(text) for text in texts for sentence in sentences(text)]
        if holding := [each for each in every if any(answer in each for answer in row["answers"])]:
            closest = max(holding, key=lambda each: len(stems(each) & stems(row["question"])))
            yield from with_near_miss(f"{folder.name}, edited", row["question"], closest, rng)


def from_statements(folder: Path, rng: random.Random) -> Iterator[Row]:
    texts = [row["text"] for row in rows_of(folder / "triples-train.jsonl.gz")]
    every = [sentence.of(text) for text in texts for sentence in sentences(text)]
    short = [sentence for sentence in every if 6 <= len(sentence.split()) <= 30]
    for sentence in rng.sample(short, min(_STATEMENTS, len(short))):
        dated = _DATED.match(sentence)
        text = f"When {dated[2]} {dated[1]} {dated[3]}?" if dated else _ASIDE.sub("", sentence)
        both_negated = negate(text, "", rng), negate(sentence, "", rng)
        if both_negated[0] and both_negated[1] and rng.random() < 0.3:  # so that "not" is no clue by itself
            text, sentence = both_negated[0], both_negated[1]
        yield from with_near_miss(f"{folder.name}, edited", text, sentence, rng)


def from_deeds(inventor: Inventor) -> Iterator[Row]:
    rng = inventor.rng
    makers = (inventor.firm, inventor.firm, inventor.name, lambda: inventor.pick("parties"))
    for _ in range(_DEEDS):
        verb, year = inventor.pick("verbs"), rng.randint(1900, 2025)
        doer, other = rng.choice(makers)(), rng.choice(makers)()
        evidence = inventor.deed(verb, doer, other, year)
        for label, pair in ((True, (doer, other)), (False, (other, doer))) if doer != other else ():
            is_asked = rng.random() < 0.85
            text = (
                inventor.about_deed(verb, *pair, year).question
                if is_asked
                else inventor.deed(verb, *pair, year)
            )
            text = text.lower().rstrip("?") if rng.random() < 0.15 else text
            yield {"a": text, "b": evidence, "label": label, "source": "invented"}


def from_standing_relations(inventor: Inventor) -> Iterator[Row]:
    """In the present tense and with prepositions. Some hold both ways, so order alone is no clue."""
    rng = inventor.rng
    makers = (
        inventor.firm,
        inventor.name,
        lambda: inventor.pick("parties"),
        lambda: f"the {inventor.pick('things')}",
    )
    for _ in range(_DEEDS // 2):
        relation, maker = rng.choice(_ONE_WAY + _BOTH_WAYS), rng.choice(makers)
        verb, _, rest = relation.partition(" ")
        doer, other, does = maker(), maker(), f"{verb}s {rest}".strip()
        lead, tail = rng.choice(_CIRCUMSTANCES)
        evidence = f"{lead}{doer} {does} {other}{tail}."
        for one, two in ((doer, other), (other, doer)) if doer != other else ():
            opening = rng.choice(["When", "Why", "How often", "Since when", "Where"])
            forms = (
                f"{opening} does {one} {relation} {two}?",
                f"Who {does} {two}?",
                f"What does {one} {relation}?",
            )
            label = one == doer or relation in _BOTH_WAYS
            yield {
                "a": rng.choice(forms),
                "b": evidence[0].upper() + evidence[1:],
                "label": label,
                "source": "invented",
            }


def from_manuals(inventor: Inventor) -> Iterator[Row]:
    """A manual's sentence seldom names the model that the question does, and that is no conflict."""
    for corpus in (inventor.corpus() for _ in range(25)):
        every = [sentence.of(text) for text in corpus.files.values() for sentence in sentences(text)]
        for asked in corpus.questions:
            holding = [each for each in every if asked.answers and f" {asked.answers[0]}" in each]
            if len(holding) == 1 and "|" not in holding[0]:
                yield from with_near_miss("invented", asked.question, holding[0], inventor.rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with paws, redocred, nq, covidqa and squad2")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    rng, inventor = random.Random(0), Inventor("training", seed=0)
    rows = [*from_paws(arguments.data / "paws"), *from_statements(arguments.data / "redocred", rng)]
    for name in FIELDS:
        rows += from_questions(arguments.data / name, rng)
    write_rows(
        arguments.output,
        [*rows, *from_deeds(inventor), *from_standing_relations(inventor), *from_manuals(inventor)],
    )


if __name__ == "__main__":
    main()
