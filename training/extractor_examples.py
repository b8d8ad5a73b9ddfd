"""Writes the examples that the shipped extractor was trained on. Needs the `forge` extra, for the teacher."""

import argparse
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ner_teacher import Teacher
from public_data import Row, rows_of, write_rows
from synthetic.manuals import Inventor
from synthetic.notes import business_note

from askance._text.sentences import sentences

_OPENINGS = {"2wiki": 340, "hotpotqa": 110, "musique": 110}  # how many passages of each set
_MEASURING_SETS = (*_OPENINGS, "2wiki-101")
_LONGEST_OPENING = 280  # characters. Training time goes by the token, and names are densest there.
_NOTES = 330
_TITLED_SHARE = 0.3


def from_documents(documents: Sequence[Row], rng: random.Random) -> Iterator[Row]:
    for row in documents:
        yield _titled({**row, "source": "redocred"}, row["id"], rng)


def from_openings(data: Path, relations: set[str], rng: random.Random) -> Iterator[Row]:
    """The opening of passages that training questions cite, with any of their reasoning triples it states."""
    teacher, measured = Teacher(), _measured_titles(data)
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
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    rng, documents = random.Random(0), rows_of(arguments.data / "redocred" / "triples-train.jsonl.gz")
    relations = {relation for row in documents for _, relation, _ in row["triples"]}
    write_rows(
        arguments.output,
        [
            *from_documents(documents, rng),
            *from_notes(documents),
            *from_openings(arguments.data, relations, rng),
        ],
    )


if __name__ == "__main__":
    main()
