"""Writes the examples that the shipped extractor was trained on. Needs the `forge` extra, for the teacher."""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from fetch import SOURCES
from ner_teacher import Teacher
from public_data import Row, chance, rows_of, write_rows
from synthetic.manuals import Inventor
from synthetic.notes import business_note

from askance import Appliance, _formats
from askance._ingest.content import chunked
from askance._text.sentences import sentences

_OPENINGS = {"2wiki": 340, "hotpotqa": 110, "musique": 110}  # how many passages of each set
_MEASURING_SETS = (*_OPENINGS, "2wiki-101")
_LONGEST_OPENING = 280  # characters. Training time goes by the token, and names are densest there.
_NOTES, _BARE = 200, 400
_TITLED_SHARE = 0.5
_HELD_OUT_SHARE = 0.06  # of the texts that have no source of their own to be held out by
_CLAIMS = Path(__file__).resolve().parent / "claims"
_NAMED = re.compile(r"[a-z,] [A-Z][a-z]+ [A-Z][a-z]+")
_WITH_NAMES, _LONGEST_WITH_NAMES = 300, 600  # passages, and characters


def from_documents(documents: Sequence[Row], rng: random.Random) -> Iterator[Row]:
    for row in documents:
        yield _titled({**row, "source": "redocred"}, row["id"], rng)


def from_openings(data: Path, teacher: Teacher, relations: set[str], rng: random.Random) -> Iterator[Row]:
    """The opening of passages that training questions cite, with any of their reasoning triples it states."""
    measured = _measured_titles(data)
    for name, count in _OPENINGS.items():
        cited: dict[str, list[list[str]]] = defaultdict(list)
        for question in rows_of(data / name / "questions-train.jsonl.gz"):
            for passage in question["evidence"]:
                cited[passage] += question.get("reasoning_triples", [])
        corpus = rows_of(data / name / "corpus.jsonl.gz")
        passages = [row for row in corpus if row["id"] in cited and row["title"] not in measured]
        passages = [row for row in passages if _opening(row["text"])]
        for row in rng.sample(passages, min(count, len(passages))):
            title = _bare(row["title"])
            facts = [
                (relation, _bare(tail))
                for head, relation, tail in cited[row["id"]]
                if relation in relations and _bare(head).casefold() == title.casefold()
            ]
            example = teacher.label(title, _opening(row["text"]), [tail for _, tail in facts])
            names = [entity["text"] for entity in example["entities"]]
            subject = next((each for each in names if set(title.split()) <= set(each.split())), None)
            triples = [[subject, *fact] for fact in dict.fromkeys(facts) if subject and fact[1] in names]
            example |= {"source": f"{name}, model-labelled", "triples": triples, "all_triples": False}
            yield _titled(example, title, rng)


def from_notes(documents: Sequence[Row]) -> Iterator[Row]:
    entities = [entity for row in documents for entity in row["entities"]]
    shapes = {"person": r"[A-Z][a-z]+ [A-Z][a-z]+", "location": r"[A-Z][a-z]+(?<!an)(?<!sh)(?<!ese)(?<!ch)"}
    real = {
        kind: sorted({e["text"] for e in entities if e["type"] == kind and re.fullmatch(shape, e["text"])})
        for kind, shape in shapes.items()
    }
    inventor = Inventor("training", seed=0)
    return (business_note(inventor, real) for _ in range(_NOTES))


def from_working_documents(documents: Path) -> Iterator[Row]:
    """A label whose passage has changed, in its package or by our chunker, is left out."""
    with Appliance(documents / "no-library") as box:

        @cache
        def passages(path: Path) -> dict[str, str]:
            chunks = chunked(_formats.parse(path, path.read_bytes()), box._pack)[1]
            return {chunk.digest.hex()[:12]: chunk.with_context for chunk in chunks}

        for file in sorted(_CLAIMS.glob("*.jsonl")):
            for row in map(json.loads, file.read_bytes().splitlines()):
                text = row.get("text") or passages(documents / file.stem / row["document"]).get(
                    row["passage"]
                )
                source = f"{file.stem}, model-labelled"
                if text:
                    is_held = _is_held_out(file.stem, row.get("document", ""))
                    yield {"text": text, "claims": row["claims"], "source": source, "held_out": is_held}


def _is_held_out(source: str, document: str) -> bool:
    use = SOURCES.get(source, {}).get("use")
    return use == "development" or (use == "by document" and chance(document) < 2 * _HELD_OUT_SHARE)


def with_names(examples: list[Row], teacher: Teacher, rng: random.Random) -> list[Row]:
    """Some get the teacher's entities too, so that people and firms are still found in such text."""
    fitting = [e for e in examples if len(e["text"]) <= _LONGEST_WITH_NAMES and _NAMED.search(e["text"])]
    for example in rng.sample(fitting, min(_WITH_NAMES, len(fitting))):
        example |= teacher.label(example["text"].split("\n")[0], example["text"], [])
    return examples


def bare_sentences(examples: Sequence[Row], rng: random.Random) -> list[Row]:
    """Some that need no title or neighbour, since `askance extract` is given such."""
    found, parts = [], ("head", "tail", "property", "condition")
    for example in (each for each in examples if not each["held_out"]):
        for start, end in sentences(example["text"]):
            own = [claim for claim in example["claims"] if start <= claim["tail"][0] < end]
            moved = [c | {p: [at - start for at in c[p]] for p in parts if p in c} for c in own]
            if own and all(0 <= at <= end - start for c in moved for p in parts for at in c.get(p, ())):
                found.append(
                    {"text": example["text"][start:end], "claims": moved, "source": example["source"]}
                )
    return rng.sample(found, min(_BARE, len(found)))


def _measured_titles(data: Path) -> set[str]:
    """Of the passages that a measuring question cites, which nothing may be learnt from."""
    titles = {row["id"] for row in rows_of(data / "redocred" / "triples.jsonl.gz")}
    for name in _MEASURING_SETS:
        cited = {id_ for row in rows_of(data / name / "questions.jsonl.gz") for id_ in row["evidence"]}
        titles |= {row["title"] for row in rows_of(data / name / "corpus.jsonl.gz") if row["id"] in cited}
    return titles


def _opening(text: str) -> str:
    return text[: max((span.end for span in sentences(text) if span.end <= _LONGEST_OPENING), default=0)]


def _bare(title: str) -> str:
    return re.sub(r" ?\(.*", "", title)


def _titled(example: Row, title: str, rng: random.Random) -> Row:
    """A library's passages often stand under their title."""
    names = [name for entity in example["entities"] for name in (entity["text"], *entity.get("aliases", []))]
    if _bare(title) in names and rng.random() < _TITLED_SHARE:
        return {**example, "text": f"{title}\n{example['text']}"}
    return example


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"the folder with redocred, {', '.join(_MEASURING_SETS)}")
    parser.add_argument("documents", type=Path, help="what fetch.py gathered")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    rng, documents = random.Random(0), rows_of(arguments.data / "redocred" / "triples-train.jsonl.gz")
    relations = {relation for row in documents for _, relation, _ in row["triples"]}
    teacher = Teacher()
    general = [
        *from_documents(documents, rng),
        *from_openings(arguments.data, teacher, relations, rng),
        *from_notes(documents),
    ]
    general = [{**row, "held_out": chance(row["text"]) < _HELD_OUT_SHARE} for row in general]
    working = with_names(list(from_working_documents(arguments.documents)), teacher, rng)
    write_rows(arguments.output, [*general, *working, *bare_sentences(working, rng)])


if __name__ == "__main__":
    main()
