"""Each suite puts one data set to the public API. An answer is right by the rule that `askance eval` uses."""

import math
import re
import runpy
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench import Bench, Figures, Row, asked, mean

from askance import Abstention, Answer, Appliance, Citation, Clarification, Outcome
from askance._eval.scoring import is_right, scored_words

_CASES = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "cases.py"))
_BANDS = 10
_FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")


def helpful(bench: Bench) -> Figures:
    """Workplace questions, whose answers are sentences. `shown` counts a right excerpt too."""
    questions = bench.sample()
    needed = {name for row in questions for name in row.get("context", ())}
    corpus = [row for row in bench.rows("corpus") if row["id"] in needed or not needed]
    with bench.library(corpus) as box:
        pairs = [(row, asked(box, row)) for row in questions]
    shown = (is_right(_shown(outcome), row["answers"]) for row, outcome in pairs if row["answers"])
    return {**_selective(pairs, corpus), "shown": mean(shown)}


def gate(bench: Bench) -> Figures:
    """Short answers, where many questions have none."""
    questions = bench.sample()
    corpus = bench.rows("corpus") if "context" in questions[0] else bench.three_quarters()
    with bench.library(corpus) as box:
        pairs = [(row, asked(box, row)) for row in questions]
    gaps = [0.0] * _BANDS
    for row, outcome in pairs:
        said, confidence = (
            outcome.answer if isinstance(outcome, Answer) else outcome.guess,
            outcome.confidence or 0,
        )
        gaps[min(int(confidence * _BANDS), _BANDS - 1)] += confidence - is_right(said or "", row["answers"])
    return {**_selective(pairs, corpus), "ece": round(sum(map(abs, gaps)) / len(pairs), 3)}


def tables(bench: Bench) -> Figures:
    """Each table is a CSV file, and each question is asked within its table and that table's notes."""
    questions = [row for row in bench.sample() if row["type"] != "text"]
    needed = {name for row in questions for name in row["context"]}
    with tempfile.TemporaryDirectory() as folder:
        paths = {}
        for row in (row for row in bench.rows("corpus") if row["id"] in needed):
            paths[row["id"]] = Path(folder, f"{row['id']}.{row.get('format', 'txt')}")
            paths[row["id"]].write_text(row["text"], encoding="utf-8")
        with Appliance.open(Path(folder, ".library")) as box:
            box.add(folder)
            pairs = [
                (row, box.ask(row["question"], within=map(paths.__getitem__, row["context"])))
                for row in questions
            ]
    right = [_is_the_value(outcome.answer, row) for row, outcome in pairs if isinstance(outcome, Answer)]
    error, share = mean(not each for each in right), round(sum(right) / len(pairs), 3)
    return {"n": len(pairs), "answered": len(right), "error": error, "yield": share}


def _is_the_value(answer: str, row: Row) -> bool:
    """Every item and little else. Figures are compared by size, since a fall may lack its sign."""
    items = row.get("items") or row["answers"][:1]
    figures = [float(each.replace(",", "")) for each in _FIGURE.findall(answer)]

    def has(item: str) -> bool:
        if _FIGURE.fullmatch(bare := item.strip("-($)% ")):
            return any(math.isclose(each, float(bare.replace(",", ""))) for each in figures)
        return f" {_key(item)} " in f" {_key(answer)} "

    return all(map(has, items)) and len(answer.split()) <= 6 + 2 * len(" ".join(items).split())


def reading(bench: Bench) -> Figures:
    """The guess after a search of the whole corpus, by exact match and by word overlap."""
    with bench.library(bench.rows("corpus")) as box:
        pairs = [(asked(box, row).guess or "", row["answers"]) for row in bench.sample(answerable=True)]
    overlaps = [
        max(_f1(Counter(scored_words(guess)), Counter(scored_words(each))) for each in answers)
        for guess, answers in pairs
    ]
    return {"n": len(pairs), "exact": mean(each == 1 for each in overlaps), "f1": mean(overlaps)}


def retrieval(bench: Bench) -> Figures:
    gains, recalls = [], []
    with bench.library(bench.rows("corpus")) as box:
        for row in (row for row in bench.sample(answerable=True) if row["evidence"]):
            hits = box.search(row["question"], top=20, history=row.get("history", ()))
            needed = [name in row["evidence"] for name in dict.fromkeys(hit.document for hit in hits)]
            gains.append(_discounted(needed) / _discounted([True] * len(set(row["evidence"]))))
            recalls.append(sum(needed[:5]) / len(set(row["evidence"])))
    return {"n": len(gains), "ndcg@10": mean(gains), "recall@5": mean(recalls)}


def clarify(bench: Bench) -> Figures:
    with bench.library(bench.rows("corpus")) as box:
        pairs = [(row["label"], isinstance(asked(box, row), Clarification)) for row in bench.sample()]
    ambiguous = Counter(at for at, (label, _) in enumerate(pairs) if label == "ambiguous")
    return {
        "n": len(pairs),
        "ambiguous": ambiguous.total(),
        "f1": round(_f1(Counter(at for at, (_, is_asked) in enumerate(pairs) if is_asked), ambiguous), 3),
        "recall": mean(is_asked for label, is_asked in pairs if label == "ambiguous"),
        "needless": mean(is_asked for label, is_asked in pairs if label == "answerable"),
    }


def graph(bench: Bench) -> Figures:
    """F1 of entities, and of related pairs whatever the relation's name and direction."""
    rows = [row for row in bench.sample("triples") if row.get("verbatim", True)]
    found, wanted = ({kind: Counter[object]() for kind in ("entities", "pairs")} for _ in range(2))
    with bench.library([]) as box:
        for row in rows:
            names = {_key(alias): _key(e["text"]) for e in row["entities"] for alias in e.get("aliases", ())}
            for tally, side in ((found, box.extract(row["text"]).to_dict()), (wanted, row)):
                every = [[e["text"]] for e in side["entities"]] + [
                    [head, tail] for head, _, tail in side["triples"]
                ]
                for texts in every:
                    ends = frozenset(names.get(_key(text), _key(text)) for text in texts)
                    tally["pairs" if texts[1:] else "entities"][row["id"], ends] = 1
    return {"n": len(rows), **{kind: round(_f1(found[kind], wanted[kind]), 3) for kind in found}}


def cases(bench: Bench) -> Figures:
    """Documents, with the outcome that a person would expect for each question."""
    with bench.library(bench.folder / "documents") as box:
        played = [_played(box, case) for case in bench.rows("questions")]
    answerable = [each for each in played if each[0]["expect"] == "answer"]
    return {
        "n": len(played),
        "passed": sum(is_met for *_, is_met in played),
        "answered": sum(isinstance(outcome, Answer) for _, outcome, _ in played),
        "wrong": sum(isinstance(outcome, Answer) and not is_met for _, outcome, is_met in played),
        "answerable": len(answerable),
        "yield": mean(is_met for *_, is_met in answerable),
        "shown": mean(_CASES["meets"](_as_answer(outcome), case) for case, outcome, _ in answerable),
    }


def _played(box: Appliance, case: Row) -> tuple[Row, Outcome, bool]:
    outcome, is_met = _CASES["play"](box, case)
    return case, outcome, is_met


def _selective(pairs: Sequence[tuple[Row, Outcome]], corpus: Sequence[Row]) -> Figures:
    present = {row["id"] for row in corpus}
    answerable = sum(
        row["label"] == "answerable" and not present.isdisjoint(row["evidence"]) for row, _ in pairs
    )
    given = [(row, outcome.answer) for row, outcome in pairs if isinstance(outcome, Answer)]
    right = [is_right(answer, row["answers"] + row.get("partial_answers", [])) for row, answer in given]
    return {
        "n": len(pairs),
        "answerable": answerable,
        "answered": len(given),
        "error": mean(not each for each in right),
        "yield": round(sum(right) / answerable, 3),
        "asked_back": mean(isinstance(outcome, Clarification) for _, outcome in pairs),
        "answer_words": mean(len(answer.split()) for _, answer in given),
    }


def _shown(outcome: Outcome) -> str:
    return shown.answer if isinstance(shown := _as_answer(outcome), Answer) else ""


def _as_answer(outcome: Outcome) -> Outcome:
    if not (isinstance(outcome, Abstention) and (closest := outcome.excerpt)):
        return outcome
    place = Citation(document=closest.document, title="", page=None, section=None, quote="", span=(0, 0))
    blank = Answer(question="", guess=None, confidence=None, passages=(), ms=0, answer="", citations=())
    return replace(blank, answer=closest.text, citations=(place,))


def _discounted(needed: Sequence[bool]) -> float:
    return sum(is_needed / math.log2(rank) for rank, is_needed in enumerate(needed[:10], 2))


def _f1(found: Counter[Any], wanted: Counter[Any]) -> float:
    return 2 * (found & wanted).total() / max(found.total() + wanted.total(), 1)


def _key(name: str) -> str:
    return " ".join(scored_words(name))
