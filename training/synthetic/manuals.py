"""A seeded generator of manuals and company notes, with questions that they do and do not answer.

Public data has no tables, procedures or fault codes. The material is in `manuals.toml`, and
training and calibration draw on different parts of it.
"""

import random
import string
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from public_data import Use

_MATERIAL = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_SYLLABLES = "bar cor del fen gal hol jun kes lor mav nor pel quin ros sul tav ur vel wyn zan ic on et a o"


@dataclass(frozen=True)
class Asked:
    question: str
    answers: tuple[str, ...]  # none, if the documents do not say


@dataclass
class Corpus:
    """A small library: the Markdown of each file, by name."""

    files: dict[str, str] = field(default_factory=dict)
    questions: list[Asked] = field(default_factory=list)
    about_notes: int = 0  # how many of the last questions

    def write(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in self.files.items():
            (folder / name).write_text(text, encoding="utf-8")
        return folder


class Inventor:
    def __init__(self, use: Use, seed: int) -> None:
        self.rng = random.Random(f"{use} {seed}")
        self._material = {
            kind: [entry for at, entry in enumerate(entries) if (at % 3 == 2) == (use == "calibration")]
            for kind, entries in _MATERIAL.items()
        }

    def pick(self, kind: str) -> Any:
        return self.rng.choice(self._material[kind])

    def name(self) -> str:
        return "".join(self.rng.sample(_SYLLABLES.split(), self.rng.randint(2, 3))).capitalize()

    def firm(self) -> str:
        return f"{self.name()} {self.rng.choice([self.pick('trades'), self.name()])}"

    def codes(self, count: int) -> list[str]:
        """Siblings, such as KT-140 and KT-260."""
        family = "".join(self.rng.sample(string.ascii_uppercase, self.rng.randint(1, 3)))
        joiner = self.rng.choice(["-", "-", ""])
        return [f"{family}{joiner}{number}" for number in self.rng.sample(range(10, 990, 5), count)]

    def deed(self, verb: Sequence[str], doer: str, other: str, year: int) -> str:
        _, past, participle = verb
        forms = (
            f"{doer} {past} {other} in {year}.",
            f"{doer} {past} {other} in {year}.",
            f"In {year}, {doer} {past} {other}.",
            f"{other} was {participle} by {doer} in {year}.",
            f"After long talks, {doer} finally {past} {other} in the spring of {year}.",
            f"In {year} {other} was {participle} by {doer}, which surprised many.",
        )
        sentence = self.rng.choice(forms)
        return sentence[0].upper() + sentence[1:]

    def about_deed(self, verb: Sequence[str], doer: str, other: str, year: int) -> Asked:
        base, past, participle = verb
        forms = (
            (f"When did {doer} {base} {other}?", str(year)),
            (f"In which year did {doer} {base} {other}?", str(year)),
            (f"When was {other} {participle} by {doer}?", str(year)),
            (f"Who {past} {other}?", doer),
            (f"Who was {other} {participle} by?", doer),
            (f"Who did {doer} {base}?", other),
            (f"Who was {participle} by {doer} in {year}?", other),
        )
        question, answer = self.rng.choice(forms)
        return Asked(question, (answer,))

    def corpus(self) -> Corpus:
        corpus, thing = Corpus(), self.pick("things")
        *models, absent = self.codes(self.rng.randint(2, 4))
        # The manuals of one family cover the same ground, so what one lacks, all lack.
        plan = {kind: self._halves(kind) for kind in ("properties", "rules", "procedures")}
        table = self.pick("tables")
        rows, columns = self.rng.sample(table[1], len(table[1])), self.rng.sample(table[2], len(table[2]))
        for model in models:
            parts = [
                f"# {model} {thing} {self.rng.choice(['manual', 'user guide', 'handbook'])}",
                *self._properties(corpus, model, thing, *plan["properties"]),
                *self._rules(corpus, model, thing, *plan["rules"]),
                self._table(corpus, model, table[0], rows, columns),
                *self._procedures(corpus, model, *plan["procedures"]),
            ]
            corpus.files[f"{model.lower()}.md"] = "\n\n".join(parts) + "\n"
        self._ask(corpus, plan["properties"][0][0][2], None, m=absent)
        self._faults(corpus)
        before = len(corpus.questions)
        self._firms(corpus)
        corpus.about_notes = len(corpus.questions) - before
        return corpus

    def _halves(self, kind: str) -> tuple[list[Any], list[Any]]:
        entries = self.rng.sample(self._material[kind], min(len(self._material[kind]), 9))
        held = len(entries) * 2 // 3
        return entries[:held], entries[held:]

    def _ask(self, corpus: Corpus, wordings: Sequence[str], answer: str | None, **names: str) -> None:
        question = self.rng.choice(wordings).format(**names)
        if self.rng.random() < 0.15:
            question = question.lower().rstrip("?")
        corpus.questions.append(Asked(question, (answer,) if answer else ()))

    def _properties(
        self, corpus: Corpus, model: str, thing: str, held: list[Any], lacking: list[Any]
    ) -> Iterator[str]:
        sentences = []
        for units, statements, questions in held:
            unit = self.rng.choice(units)
            value = self.firm() if unit == "name" else f"{self.rng.randint(2, 95)} {unit}"
            sentences.append(self.rng.choice(statements).format(t=thing, v=value).removesuffix(".") + ".")
            self._ask(corpus, questions, value, m=model)
        for *_, questions in lacking:
            self._ask(corpus, questions, None, m=model)
        yield f"## {self.rng.choice(['Technical data', 'Overview', 'Description'])}"
        yield self.rng.choice([" ", " ", "\n\n"]).join(sentences)

    def _rules(
        self, corpus: Corpus, model: str, thing: str, held: list[Any], lacking: list[Any]
    ) -> Iterator[str]:
        statements = [statement.format(t=thing) for statement, _ in held[:3]]
        for statement, (_, questions) in zip(statements, held, strict=False):
            self._ask(corpus, questions, statement, m=model)
        self._ask(corpus, lacking[0][1], None, m=model)
        yield f"## {self.rng.choice(['Safety', 'Care', 'Use'])}"
        yield " ".join(statements)

    def _table(self, corpus: Corpus, model: str, header: str, rows: list[str], columns: list[Any]) -> str:
        (*held_rows, lacking_row), (*held_columns, lacking_column) = rows, columns
        lines = [[header, *(name for name, _, _ in held_columns)], ["---"] * len(columns)]
        for row in held_rows:
            values = [f"{self.rng.randint(2, 950)} {unit}" for _, unit, _ in held_columns]
            lines.append([row, *values])
            if self.rng.random() < 0.6:
                at = self.rng.randrange(len(values))
                self._ask(corpus, held_columns[at][2:], values[at], m=model, r=row.lower())
        self._ask(corpus, held_columns[0][2:], None, m=model, r=lacking_row.lower())
        self._ask(corpus, lacking_column[2:], None, m=model, r=held_rows[0].lower())
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def _procedures(self, corpus: Corpus, model: str, held: list[Any], lacking: list[Any]) -> Iterator[str]:
        wordings = (
            "How do I {task} on the {m}?",
            "{m}: how to {task}",
            "What are the steps to {task} ({m})?",
        )
        for heading, task, steps in held[:2]:
            self._ask(corpus, wordings, " ".join(steps), m=model, task=task)
            yield f"## {heading}"
            yield "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
        self._ask(corpus, wordings, None, m=model, task=lacking[0][1])

    def _faults(self, corpus: Corpus) -> None:
        *codes, absent = self.codes(6)
        faults = dict(zip(codes, self.rng.sample(self._material["faults"], len(codes)), strict=True))
        line = self.rng.choice(["{}: {}.\n", "- {}: {}", "{} - {}\n", "Code {} means: {}.\n"])
        corpus.files["codes.md"] = "# Codes\n\n" + "\n".join(line.format(*fault) for fault in faults.items())
        wordings = (
            "What does {c} mean?",
            "What is code {c}?",
            "What does error {c} indicate?",
            "{c} meaning",
        )
        for code in (*codes[:3], absent):
            self._ask(corpus, wordings, faults.get(code), c=code)

    def _firms(self, corpus: Corpus) -> None:
        for number in range(2):
            firm, other, verb, year = (
                self.firm(),
                self.firm(),
                self.pick("verbs"),
                self.rng.randint(1950, 2024),
            )
            *held, lacking = self.rng.sample(self._material["profiles"], 3)
            sentences = []
            for at, (statement, questions) in enumerate(held):
                name, count = self.name(), str(self.rng.randint(3, 900))
                sentences.append(statement.format(s="It" if at else firm, v=name, n=count))
                self._ask(corpus, questions, name if "{v}" in statement else count, f=firm)
            corpus.files[f"note-{number}.md"] = " ".join([*sentences, self.deed(verb, firm, other, year)])
            corpus.questions += [
                self.about_deed(verb, firm, other, year),
                Asked(self.about_deed(verb, other, firm, year).question, ()),
            ]
            self._ask(corpus, lacking[1], None, f=firm)
            self._ask(corpus, self.rng.choice(held)[1], None, f=other)
