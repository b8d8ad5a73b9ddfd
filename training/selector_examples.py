#!/usr/bin/env python3
"""Writes the selector's examples: each question's answering passage, and near ones from our own retriever."""

import argparse
import json
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fetch import SOURCES
from public_data import Row, rows_of
from questions import OPEN, PUBLIC, Asked, Folders, opened
from structure import opposite, with_structure

from askance import Appliance
from askance._chunk import StoredChunk
from askance._models.pack import Pack
from askance._qa.question import as_question
from askance._qa.request import Request
from askance._qa.retrieve import retrieve
from askance._qa.units import Unit, spans_in_context, units_of
from askance._values import Turn

# How many wrong passages go with a question, for each time that it is shown; and the most questions.
_OURS, _WRONG = (2, 1), {"doc2dial": (2,), "cuad": (2,), "epqa": (0, 0), "nq": (1,), "covidqa": (1,)}
_MOST = {"cuad": 1000, "doqa": 900, "squadshifts": 800, "squad2": 900}
_FROM_STRUCTURE = 70  # questions for each source
_NEAR = 7  # hits that wrong passages are drawn from
_CROPPED_TO, _CROPPED_SHARE = 110, 0.7  # words; shorter passages teach as much in less time
_STRAY_TURNS = 0.15  # of our questions, which teach that the last turn may be about something else
_RELEVANCE_ONLY = {"scifact": 150, "hotpotqa": 100, "2wiki": 150, "musique": 100}


def examples_of(asked: Sequence[Asked], box: Appliance, rng: random.Random) -> Iterator[Row]:
    for each in asked:
        with box._core.state(Request(as_question(each.question), each.within)) as state:
            hits, pack = retrieve(state, _NEAR).candidates, state.pack
        touched = {unit.chunk for units in each.marked for unit in units}
        wrong = [hit.chunk for hit in hits if hit.chunk not in touched][:_NEAR]
        marked = {unit for units in each.marked for unit in units}
        for count in (
            _OURS
            if each.source in SOURCES and marked
            else _WRONG.get(each.source, (each.source not in PUBLIC,))
        ):
            history = with_stray_turn(each, asked, rng)
            right = [main_chunk(rng.choice(each.marked))] if marked else []
            drawn = sorted(wrong, key=lambda chunk: (1 + wrong.index(chunk)) * rng.random())
            chunks = right + (drawn[:count] if marked else wrong[: 1 + (each.source in SOURCES)])
            question = as_question(each.question, history).with_last_turn
            yield _example(each.source, question, [passage_of(chunk, marked, rng) for chunk in chunks], pack)
        if each.source in SOURCES and marked and (flipped := opposite(each)):
            chunk = main_chunk(each.marked[0])
            if opposite(replace(each, answers=(chunk.text,))):
                yield _example("opposites", flipped, [passage_of(chunk, set(), rng)], pack)


def with_stray_turn(asked: Asked, others: Sequence[Asked], rng: random.Random) -> tuple[Turn, ...]:
    """Its own history, or now and then one that is made of another question."""
    if asked.history or asked.source not in SOURCES or rng.random() >= _STRAY_TURNS:
        return asked.history
    other = rng.choice(others)
    return Turn(role="user", text=other.question), Turn(role="assistant", text="".join(other.answers))


def main_chunk(units: Sequence[Unit]) -> StoredChunk:
    chunks = dict.fromkeys(unit.chunk for unit in units)
    return max(chunks, key=lambda chunk: sum(unit.words for unit in units if unit.chunk == chunk))


def passage_of(chunk: StoredChunk, marked: set[Unit], rng: random.Random) -> Row:
    units = list(zip(units_of(chunk), spans_in_context(chunk), strict=True))
    lead, is_cropped = len(chunk.with_context) - len(chunk.text), rng.random() < _CROPPED_SHARE
    if units[0][0].node.kind in ("heading", "term") and units[1:]:
        lead, kept, units = units[1][1].start, units[:1], units[1:]
    else:
        kept = []
    while is_cropped and sum(unit.words for unit, _ in units) > _CROPPED_TO and len(units) > 2:
        if not (ends := [end for end in (0, -1) if units[end][0] not in marked]):
            break
        del units[rng.choice(ends)]
    cut = units[0][1].start - lead
    return {
        "text": chunk.with_context[:lead] + chunk.with_context[lead + cut : units[-1][1].end],
        "units": [(*span, unit in marked) for unit, span in kept]
        + [(span.start - cut, span.end - cut, unit in marked) for unit, span in units],
    }


def _example(source: str, question: str, passages: list[Row], pack: Pack) -> Row:
    assert pack.reranker, "the pack must have a reranker to learn from"
    scores = pack.reranker.scores(question, [passage["text"] for passage in passages])
    taught = [
        {**passage, "relevance": round(score, 2)} for passage, score in zip(passages, scores, strict=True)
    ]
    return {"question": question, "passages": taught, "source": source}


def relevance_only(data: Path, pack: Pack) -> Iterator[Row]:
    """Claims and two-hop questions, whose evidence is relevant without being an answer."""
    for source, count in _RELEVANCE_ONLY.items():
        texts = {
            row["id"]: f"{row['title']}\n{row['text']}" for row in rows_of(data / source / "corpus.jsonl.gz")
        }
        for row in rows_of(data / source / "questions-train.jsonl.gz")[:count]:
            passages = [{"text": texts[name][:700], "units": []} for name in row["evidence"][:2]]
            yield {**_example(source, row["question"], passages, pack), "is_labelled": False}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "documents", "libraries", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--pack", default="teacher", help="one with a reranker, as teacher.toml builds")
    args = parser.parse_args()
    folders, rng, rows = Folders(args.data, args.documents, args.libraries), random.Random(0), list[Row]()
    ours = [name for name, source in SOURCES.items() if source["use"] in ("selector", "by document")]
    for source in (*ours, *PUBLIC, *OPEN):
        with opened(source, folders, args.pack) as (box, every), box._library.reading() as store:
            asked = [each for each in every if each.use == "selector"][: _MOST.get(source)]
            rows += examples_of(with_structure(asked, store, rng, _FROM_STRUCTURE), box, rng)
            rows += relevance_only(args.data, box._pack) if source == OPEN[-1] else ()
        print(source, len(asked), "of", len(every), "questions", file=sys.stderr, flush=True)
    args.output.write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    main()
