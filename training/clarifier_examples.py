#!/usr/bin/env python3
"""Writes the clarifier's pairs, for `askance forge train --role clarify`.

A pair is a question and either its history or two rival quotes, labelled true if askance should ask back.
Taking the entity out of a specific question makes it ambiguous, and putting it in the history makes a hard
negative. Templates alone do not carry over to real wording, so many questions are written or gathered.
"""

import argparse
import random
import re
import string
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from clarifier_written import Conversation, conversations, rivalries
from entities import Entity, entities
from fetch import SOURCES
from labels import read_labels
from public_data import Row, chance, rows_of, write_rows
from synthetic.manuals import Inventor

from askance._dialogue.shown import as_history, as_rivals
from askance._text.sentences import sentences
from askance._text.terms import stems
from askance._values import Turn

_MATERIAL = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_UNSEEN_SHARE = 0.12
_HARD = "hard negative"
_RETELLINGS = 4  # of each written example, each time after other turns
_PRONOUN = re.compile(r"\b(?:he|she|it|they|his|her|its|their|him|them)\b", re.IGNORECASE)
_DEMONSTRATIVE = re.compile(r"\b(?:this|these)\b", re.IGNORECASE)
_THE_CONTRACT = re.compile(r"\b(?:the|this) (?:contract|agreement)\b", re.IGNORECASE)
_TITLED = re.compile(
    r"(.* the (movie|film|song|book|show|series|band|novel|album|musical)) "
    r"((?!(?:of|in|for|about|on|at|with|that|where|from|is|was)\b).+?)\?"
)

History = list[Turn]


def exchange(question: str, answer: str) -> History:
    return [Turn(role="user", text=question), Turn(role="assistant", text=answer)]


def row(source: str, question: str, context: str, label: bool) -> Row:
    return {"a": question, "b": context, "label": label, "source": source}


class Generator:
    def __init__(self, data: Path, *, unseen: bool) -> None:
        self._data, self._unseen = data, unseen
        self._inventor = Inventor("calibration" if unseen else "training", seed=4)
        self.rng = random.Random(f"clarifier {unseen}")
        self._entities = [entity for entity in entities(data) if self._is_ours(entity.name)]
        self._small_talk = [
            exchange(asked["question"], answer)
            for name in ("nq", "covidqa", "squad2")
            for asked, _, answer in self._answered(name)
        ]
        # In the same style as the hard negatives' histories, so that style gives nothing away.
        self._small_talk += [self._talk_of(entity) for entity in self._entities]
        self._conversations = [each for each in conversations() if self._is_ours(each.turns[0].text)]

    def examples(self) -> Iterator[Row]:
        scale = 0.2 if self._unseen else 1
        for entity in self._entities[::3]:
            yield from self._about(entity)
        for _ in range(int(200 * scale)):
            yield from self._manuals()
            yield from self._namesakes()
        for _ in range(int(450 * scale)):
            yield from self._siblings()
        for _ in range(int(130 * scale)):
            yield from self._nameless()
        yield from self._titles(int(50 * scale))
        yield from self._slots(int(25 * scale))
        yield from self._follow_ups("canard", int(250 * scale))
        yield from self._follow_ups("cast", int(300 * scale))
        yield from self._specific(scale)
        yield from self._bystanders(int(200 * scale))
        yield from self._on_documents(int(900 * scale))
        for name, count in (("doc2dial", 250), ("doqa", 200), ("mtrag", 80)):
            for asked in [asked for asked in self._rows(name) if asked.get("history")][: int(count * scale)]:
                history = [Turn(**turn) for turn in asked["history"]]
                yield row(f"{name}, {_HARD}", asked["question"], as_history(history), False)
        for _ in range(_RETELLINGS):
            for conversation in self._conversations:
                yield from self._written(conversation)
            yield from self._written_rivals()

    def _is_ours(self, key: str) -> bool:
        return (chance(f"clarifier {key}") < _UNSEEN_SHARE) == self._unseen

    def _rows(self, name: str) -> list[Row]:
        """Split by passage or conversation, where a set has them."""

        def key(asked: Row) -> str:
            opening = [turn["text"] for turn in asked.get("history", [])]
            return str([*asked.get("context", []), *asked["evidence"], *opening, asked["question"]][0])

        rows = [r for r in rows_of(self._data / name / "questions-train.jsonl.gz") if self._is_ours(key(r))]
        return self.rng.sample(rows, len(rows))

    def _answered(self, name: str) -> Iterator[tuple[Row, str, str]]:
        """Each question with the title and the sentence that answer it."""
        corpus = {passage["id"]: passage for passage in rows_of(self._data / name / "corpus.jsonl.gz")}
        for asked in self._rows(name):
            for passage in (corpus[id_] for id_ in asked["evidence"][:1]):
                every = (sentence.of(passage["text"]) for sentence in sentences(passage["text"]))
                if holder := next((s for s in every if any(a in s for a in asked["answers"])), None):
                    yield asked, passage["title"], holder

    def _elsewhere(self, unlike: Entity | None = None) -> History:
        """No history, or one about something else."""
        drawn = self.rng.sample(self._small_talk, self.rng.choice([0, 0, 1, 1, 2, 3]))
        if unlike:
            alike = (unlike.kind, "born") if unlike.is_person else (unlike.kind,)
            drawn = [turns for turns in drawn if not any(word in as_history(turns) for word in alike)]
        return [turn for turns in drawn for turn in turns]

    def _other_talk(self, unlike: Conversation | None = None) -> History:
        """As `_elsewhere`, but mostly from the written conversations."""
        if self.rng.random() < 0.25:
            return self._elsewhere()
        others = [each for each in self._conversations if each is not unlike]
        return [
            turn for each in self.rng.sample(others, self.rng.choice([0, 1, 1, 2])) for turn in each.turns
        ]

    def _written(self, conversation: Conversation) -> Iterator[Row]:
        source = "written"

        def own() -> History:
            return self._other_talk(conversation)[: self.rng.choice([0, 2])] + conversation.turns

        def any_talk() -> History:
            return own() if self.rng.random() < 0.4 else self._other_talk(conversation)

        for wording in conversation.leaning:
            yield self._ask(f"{source}, {_HARD}", wording.vague, own(), False)
            # After other turns, a bare pronoun would be taken to mean whatever those were about.
            is_bare = not re.search(r"(?i)\b(?:the|this|that|these|those) \w", wording.slot)
            yield self._ask(source, wording.vague, [] if is_bare else self._other_talk(conversation), True)
        for wording in conversation.unsettled:
            yield self._ask(source, wording.vague, any_talk(), True)
        for wording in (*conversation.leaning, *conversation.unsettled):
            if self.rng.random() < 0.5:
                yield self._ask(source, wording.named, any_talk(), False)
        for question in conversation.standing_alone:
            yield self._ask(source, question, any_talk(), False)

    def _written_rivals(self) -> Iterator[Row]:
        source = "written, with evidence"
        for each in (each for each in rivalries() if self._is_ours(each.question.named)):
            vague, rivals = each.question.vague, [each.answer, each.rival]
            yield row(source, *as_rivals(vague, self.rng.sample(rivals, 2)), True)
            named, other = each.question.named, [each.answer, each.bystander]
            question, quotes = self.rng.choice([(named, rivals), (vague, other), (vague, other[::-1])])
            yield row(f"{source}, {_HARD}", *as_rivals(question, quotes), False)

    def _on_documents(self, count: int) -> Iterator[Row]:
        """The selector's questions. One about "the contract" is clear only once a contract is named."""
        names = [name for name, source in SOURCES.items() if source["use"] != "development"]
        labels = [
            (name, each) for name in names for each in read_labels(name) if self._is_ours(each.document)
        ]
        for name, label in self.rng.sample(labels, count):
            source, question = "questions on real documents", label.question
            if name == "contracts" and _THE_CONTRACT.search(question):
                firm = self._inventor.firm()
                talk = exchange(f"What did we agree with {firm}?", f"{firm} is appointed as a distributor.")
                yield self._ask(source, question, self._other_talk(), True)
                yield self._ask(f"{source}, {_HARD}", question, talk, False)
            elif name != "contracts" and not _PRONOUN.search(question):
                yield self._ask(source, question, self._other_talk(), False)

    def _talk_of(self, entity: Entity) -> History:
        return exchange(self._wording(entity).format(x=entity.name), entity.sentence)

    def _ask(self, source: str, question: str, history: Sequence[Turn], label: bool) -> Row:
        if self.rng.random() < 0.15 and question.endswith("?"):
            question = self.rng.choice(_MATERIAL["wrappers"]).format(q=question[0].lower() + question[1:])
        if self.rng.random() < 0.2:
            question = question.rstrip("?.")
        return row(source, question, as_history(history), label)

    def _wording(self, entity: Entity) -> str:
        kinds = (name for name, nouns in _MATERIAL["kinds"].items() if entity.kind in nouns.split())
        own = "person" if entity.is_person else next(kinds, "thing")
        return str(self.rng.choice(_MATERIAL["questions"][own if self.rng.random() < 0.65 else "any"]))

    def _stand_in(self, entity: Entity) -> str:
        words = list(entity.description[-self.rng.choice([1, 1, 2, 3]) :])
        praise = [self.rng.choice(_MATERIAL["praise"])] if self.rng.random() < 0.12 else []
        return " ".join([self.rng.choice(["the", "the", "the", "this", "this", "that"]), *praise, *words])

    def _wordings(self, entity: Entity) -> Iterator[str]:
        """From what its passage says of it, where that can be turned into a question."""
        for verb, rest in entity.facts[:2]:
            rest = rest.replace("{", "(").replace("}", ")")
            if verb in ("is", "was") and self.rng.random() < 0.7:
                yield self.rng.choice(_MATERIAL["inversions"]).format(i=f"{verb} {{x}} {rest}")
            else:
                yield self.rng.choice(_MATERIAL["statements"]).format(s=f"{{x}} {verb} {rest}")
        if len(entity.facts) < 2:
            approach = self.rng.choice(_MATERIAL["approaches"]).format(
                r=self.rng.choice(_MATERIAL["roles"]), x="{x}"
            )
            yield approach if self.rng.random() < 0.2 else self._wording(entity)

    def _about(self, entity: Entity) -> Iterator[Row]:
        source = "generated from passages"
        for wording in self._wordings(entity):
            vague, elsewhere = wording.format(x=self._stand_in(entity)), self._elsewhere(unlike=entity)
            yield self._ask(source, vague, elsewhere, True)
            if self.rng.random() < 0.6:
                name = self.rng.choice([entity.name] * 4 + [f"the {entity.kind} {entity.name}"])
                yield self._ask(source, wording.format(x=name), elsewhere, False)
            else:
                yield self._ask(f"{source}, {_HARD}", vague, elsewhere[2:] + self._talk_of(entity), False)

    def _manuals(self) -> Iterator[Row]:
        inventor, source = self._inventor, "generated from invented manuals"
        thing, (*_, wordings), (*_, earlier) = (inventor.pick(k) for k in ("things", *["properties"] * 2))
        names = inventor.codes(2) if self.rng.random() < 0.5 else [inventor.name(), inventor.firm()]
        wording = self.rng.choice(wordings)
        stand_in = self.rng.choice(["it", "it", "it", f"this {thing}", "this one", "that model"])
        vague = re.sub(r"the \{m\}(?= (?:remote|battery))", "its", wording).replace("the {m}", stand_in)
        vague = re.sub(r"\bthe ([\w -]+) of it\b", r"its \1", vague).format(m=thing)
        one = exchange(self.rng.choice(earlier).format(m=names[0]), f"{self.rng.randint(2, 95)}")
        opening = self.rng.choice(["Tell me about {} and {}.", "Compare {} with {}.", "Is {} or {} better?"])
        two = exchange(
            opening.format(*names), self.rng.choice([f"Each is a {thing}.", "They differ a little."])
        )
        yield self._ask(source, vague, self.rng.choice([[], self._elsewhere()[:2] + two]), True)
        if self.rng.random() < 0.6:
            yield self._ask(f"{source}, {_HARD}", vague, self._elsewhere()[:2] + one, False)
        else:
            yield self._ask(source, wording.format(m=names[1]), self.rng.choice([[], one, two]), False)

    def _nameless(self) -> Iterator[Row]:
        source, vague = "generated from templates", self.rng.choice(_MATERIAL["vague"])
        yield row(source, vague, as_history([]), True)
        if self.rng.random() < 0.4:
            yield row(f"{source}, {_HARD}", vague, as_history(self.rng.choice(self._small_talk)), False)
        complete = self.rng.choice(_MATERIAL["complete"]).format(task=self.rng.choice(_MATERIAL["tasks"]))
        yield self._ask(f"{source}, {_HARD}", complete, self._elsewhere(), False)
        keywords = self.rng.choice([self.rng.choice(self._entities).name, self._inventor.pick("faults")])
        yield row(source, keywords, as_history(self._elsewhere()), False)

    def _titles(self, count: int) -> Iterator[Row]:
        """Real questions that end with "the film X"."""
        source = "generated from ambignq questions"
        titled = (found for asked in self._rows("ambignq") if (found := _TITLED.fullmatch(asked["question"])))
        for found in list(titled)[:count]:
            vague, elsewhere = f"{found[1]}?", self._elsewhere()
            history = exchange(f"What is {found[3]}?", f"{found[3]} is a {found[2]}.")
            yield self._ask(source, vague, elsewhere, True)
            yield self._ask(source, found[0], elsewhere, False)
            yield self._ask(f"{source}, {_HARD}", vague, history, False)

    def _slots(self, count: int) -> Iterator[Row]:
        """Real questions with a name whose kind their wording gives away."""
        source, questions = "generated from ambignq questions", [r["question"] for r in self._rows("ambignq")]
        for pattern, kinds in _MATERIAL["slots"]:
            for found in list(filter(None, map(re.compile(pattern).fullmatch, questions)))[:count]:
                kind, elsewhere = self.rng.choice(kinds), self._elsewhere()
                stand_in = f"{self.rng.choice(['the', 'the', 'this'])} {kind}"
                vague = found[0][: found.start(1)] + stand_in + found[0][found.end(1) :]
                yield self._ask(source, vague, elsewhere, True)
                if self.rng.random() < 0.55:
                    yield self._ask(source, found[0], elsewhere, False)
                else:  # the history seldom says what kind of thing a name is
                    other = self.rng.choice(_MATERIAL["questions"]["any"]).format(x=found[1])
                    told = self.rng.choice(
                        [f"{found[1]} is a {kind}.", f"There is much to say of {found[1]}."]
                    )
                    yield self._ask(f"{source}, {_HARD}", vague, elsewhere[2:] + exchange(other, told), False)

    def _follow_ups(self, name: str, count: int) -> Iterator[Row]:
        for asked in [asked for asked in self._rows(name) if asked.get("history")][:count]:
            question, history = asked["question"], [Turn(**turn) for turn in asked["history"]]
            yield row(f"{name}, {_HARD}", question, as_history(history), False)
            if _PRONOUN.search(question) and not _PRONOUN.search(asked["rewrite"]):
                yield row(f"generated from {name} questions", question, as_history([]), True)

    def _specific(self, scale: float) -> Iterator[Row]:
        """Real questions that stand alone, with more than their share of those that only seem not to."""
        for name, count in (
            ("ambignq", 400),
            ("nq", 200),
            ("covidqa", 120),
            ("or-sharc", 150),
            ("hotpotqa", 60),
        ):
            questions = list(dict.fromkeys(asked["question"] for asked in self._rows(name)))
            if name in ("covidqa", "or-sharc"):  # there, "this" points at a passage that the asker had open
                pointing = [question for question in questions if _DEMONSTRATIVE.search(question)]
                questions = [question for question in questions if question not in pointing]
                for question in pointing[: int(60 * scale)]:
                    yield row(
                        f"generated from {name} questions", question, as_history(self._elsewhere()), True
                    )
            seeming = [q for q in questions if _PRONOUN.search(q) or _DEMONSTRATIVE.search(q)]
            plain = [question for question in questions if question not in seeming]
            for question in seeming[: int(count * scale / 3)]:
                yield self._ask(f"{name}, {_HARD}", question, self._elsewhere() * (len(question) % 2), False)
            for question in plain[: int(count * scale)]:
                yield self._ask(name, question, self._elsewhere(), False)

    def _siblings(self) -> Iterator[Row]:
        """One property in two documents of a family."""
        inventor, source = self._inventor, "generated from invented manuals, with evidence"
        thing, asked, other = (inventor.pick(kind) for kind in ("things", "properties", "properties"))
        titles = self._sibling_titles(thing)

        def statement(entry: Any, unit: str) -> str:
            value = inventor.firm() if unit == "name" else f"{self.rng.randint(2, 95)} {unit}"
            return str(self.rng.choice(entry[1]).format(t=thing, v=value))

        unit, wording = self.rng.choice(asked[0]), self.rng.choice(asked[2])
        bare = re.sub(r" (?:of|for|on) the \{m\}", "", wording).format(m=thing)
        quotes = [statement(asked, unit), statement(asked, unit)]
        if quotes[0] == quotes[1] or other is asked:
            return
        yield row(source, *as_rivals(bare, zip(titles, quotes, strict=True)), True)
        if self.rng.random() < 0.35:
            question = wording.format(m=titles[0].removesuffix(" manual"))
        else:
            question, quotes = bare, [quotes[0], statement(other, self.rng.choice([unit, other[0][0]]))]
        yield row(f"{source}, {_HARD}", *as_rivals(question, zip(titles, quotes, strict=True)), False)

    def _sibling_titles(self, thing: str) -> list[str]:
        if self.rng.random() < 0.35:
            return [f"{code} {thing} manual" for code in self._inventor.codes(2)]
        pattern, first = self.rng.choice(_MATERIAL["siblings"]), self.rng.randint(1, 20)
        return [
            pattern.format(t=thing, v=self._inventor.name(), n=at, y=2005 + at, c=string.ascii_uppercase[at])
            for at in (first, first + 1)
        ]

    def _namesakes(self) -> Iterator[Row]:
        """Two real things of one kind."""
        source, one = "generated from passages, with evidence", self.rng.choice(self._entities)
        if not (alike := [other for other in self._entities if other.kind == one.kind and other is not one]):
            return
        pair = [one, self.rng.choice(alike)]
        wording, evidence = self._wording(one), [(e.name, e.sentence) for e in pair]
        yield row(source, *as_rivals(wording.format(x=f"the {one.kind}"), evidence), True)
        yield row(f"{source}, {_HARD}", *as_rivals(wording.format(x=one.name), evidence), False)

    def _bystanders(self, count: int) -> Iterator[Row]:
        """A specific question's evidence, beside the likest other sentence, often from its own article."""
        for name in ("nq", "covidqa", "squad2"):
            answered = [(asked["question"], title, quote) for asked, title, quote in self._answered(name)]
            known = [(title, quote, stems(f"{title} {quote}")) for _, title, quote in answered]
            for question, title, quote in answered[: count if name == "nq" else count // 2]:
                wanted = stems(question)
                likest = max((k for k in known if k[1] != quote), key=lambda k: len(k[2] & wanted))
                yield row(f"{name}, with evidence", *as_rivals(question, [(title, quote), likest[:2]]), False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("output", type=Path)
    parser.add_argument("--unseen", action="store_true", help="from documents kept out of training")
    parser.add_argument("--no-hard-negatives", action="store_true")
    arguments = parser.parse_args()
    rows = Generator(arguments.data, unseen=arguments.unseen).examples()
    write_rows(
        arguments.output, (r for r in rows if not (arguments.no_hard_negatives and _HARD in r["source"]))
    )


if __name__ == "__main__":
    main()
