"""A seeded generator of documents that refer to each other, with questions that take two of them.

About a third of the questions have no answer: a link, the second document or its fact is missing.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from synthetic.manuals import Corpus, Inventor

_MATERIAL = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_TIES_HELD = 3
_UNDOCUMENTED = 0.12


@dataclass(frozen=True)
class Chained:
    question: str
    answers: tuple[str, ...]
    evidence: tuple[str, ...]  # file names


class ChainInventor:
    def __init__(self, seed: int) -> None:
        self._inventor = Inventor("calibration", seed)
        self._rng = self._inventor.rng

    def corpus(self) -> tuple[Corpus, list[Chained]]:
        rng, corpus, asked = self._rng, Corpus(), []
        kind = rng.choice(["product", "product", "project"])
        ties = [tie for tie in _MATERIAL["ties"] if tie[0] == kind]
        *held, lacking = rng.sample(ties, _TIES_HELD + 1)
        codes = self._inventor.codes(3)
        things = codes if kind == "product" else [f"Project {self._inventor.name()}" for _ in codes]
        title = f" {self._inventor.pick('things')} manual" if kind == "product" else ""
        for thing in things:
            file, statements = (
                f"{thing.lower().replace(' ', '-')}.md",
                rng.sample(_MATERIAL["openings"][kind], 2),
            )
            for _, far_kind, wordings, descriptions in held:
                far = self._named(far_kind)
                statements.append(rng.choice(wordings).format(b=far))
                asked += self._far_document(
                    corpus, far, far_kind, rng.choice(descriptions).format(m=thing), file
                )
            rng.shuffle(statements)
            heading = rng.choice(["", "## Overview\n\n"])
            corpus.files[file] = f"# {thing}{title}\n\n{heading}{' '.join(statements)}\n"
            questions = rng.choice(_MATERIAL["facts"][lacking[1]])[1]
            asked.append(
                Chained(rng.choice(questions).format(d=rng.choice(lacking[3]).format(m=thing)), (), ())
            )
        return corpus, asked

    def _far_document(
        self, corpus: Corpus, name: str, kind: str, description: str, near: str
    ) -> list[Chained]:
        rng, file = self._rng, f"note-{len(corpus.files)}.md"
        *held, lacking = rng.sample(_MATERIAL["facts"][kind], 4)
        pronoun = rng.choice(["He", "She"]) if kind == "person" else "It"
        statements, asked = [rng.choice(_MATERIAL["openings"][kind]).format(b=name)], []
        for statement, questions in held:
            values = {
                "v": self._inventor.name(),
                "p": self._named("person"),
                "n": str(rng.randint(3, 900)),
                "y": str(rng.randint(1950, 2024)),
            }
            subject = rng.choice([pronoun, pronoun, f"The {name}" if kind == "part" else name])
            statements.append(statement.format(s=subject, **values))
            answer = next(value for key, value in values.items() if f"{{{key}}}" in statement)
            asked.append(Chained(rng.choice(questions).format(d=description), (answer,), (near, file)))
        if rng.random() < _UNDOCUMENTED:
            # Another's document mentions it, and has facts of the very kind that is asked for.
            other = self._named(kind)
            text = " ".join(statements).replace(name, other)
            corpus.files[file] = f"{text} {pronoun} is often confused with {name}.\n"
            return [Chained(asked[0].question, (), ())]
        corpus.files[file] = rng.choice(["", f"# {name}\n\n"]) + " ".join(statements) + "\n"
        unknown = Chained(rng.choice(lacking[1]).format(d=description), (), ())
        return [asked[0] if rng.random() < 0.85 else unknown]

    def _named(self, kind: str) -> str:
        inventor = self._inventor
        return {
            "firm": inventor.firm(),
            "person": f"{inventor.name()} {inventor.name()}",
            "site": f"{inventor.name()} {self._rng.choice(['Works', 'Park', 'Depot'])}",
            "part": inventor.codes(1)[0],
        }[kind]
