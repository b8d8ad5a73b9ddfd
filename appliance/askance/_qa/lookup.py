"""Answers that are read off the documents: a section, an overview, a phrase's places, or what follows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from itertools import accumulate, groupby, takewhile
from pathlib import PurePath
from typing import TypeGuard

from askance._chunk import StoredChunk
from askance._dialogue.intent import intent_of
from askance._dialogue.lookups import ANY_DOCUMENT, Lookup, lookup_in
from askance._dialogue.prompts import Prompt, as_option
from askance._dialogue.rewrite import unknown_fit
from askance._dialogue.topic import Topic
from askance._escalation.answers import OWN_CITATION, UNSUPPORTED, of_reply
from askance._escalation.picks import picks_in
from askance._ingest.freshness import modified_at
from askance._qa import outcomes
from askance._qa.editions import in_force
from askance._qa.overview import overview
from askance._qa.question import as_question
from askance._qa.sections import Sections, quoted
from askance._qa.sheet import fact_sheet
from askance._qa.state import Answerer, State
from askance._qa.units import Unit, units_of
from askance._text.clean import one_line
from askance._text.terms import stems, words
from askance._values import Abstention, Answer, Citation, Document, Excerpt, Outcome

CHOSEN = "These are sentences chosen from the documents."

_HELP = 'Ask about your documents, or ask "What can I ask?". After an answer, try "tell me more".'
_END = "That was the end of the document."
_UNFOUNDED = "That answer was written by a large model, and no sentence was found that bears it out."
_GOES_ON = 'Say "go on" for more.'
_MOST_WORDS = 100  # that are read out at once
_MOST_LISTED, _MOST_MENTIONS, _MOST_PLACES, _MOST_DOCUMENTS = 10, 100, 200, 12


def look_up(state: State, respond: Answerer) -> Outcome | None:
    """None for a question like any other."""
    thread = state.request.thread
    if state.request.is_declined or not lookup_in(thread.question) or not state.store.documents.count():
        return None
    question = intent_of(thread, Topic(), unknown_fit).question  # with any document that was chosen
    if not (lookup := lookup_in(question)):
        return None
    scoped = replace(in_force(state.asking(question)), asked=question)
    return _Lookups(scoped, cache(lambda: _last_outcome(state, respond))).outcome(lookup)


def _last_outcome(state: State, respond: Answerer) -> Outcome | None:
    """A history has only words, and the same question in the same library leads to the same place."""
    history = state.request.history
    for at, turn in reversed(list(enumerate(history))):
        lookup = lookup_in(turn.text)
        if turn.role == "user" and not (lookup and lookup.kind in ("help", "source")):
            request = replace(state.request, question=as_question(turn.text), history=history[:at])
            local = respond(replace(state.asking(request.thread.question), request=request))
            return _as_written(state, local, next((each.text for each in history[at + 1 : at + 2]), ""))
    return None


def _as_written(state: State, local: Outcome, said: str) -> Outcome:
    """An answer that a large model wrote cannot be had again, so its sentences are checked anew."""
    is_local = isinstance(local, Answer) and one_line(local.answer).startswith(said)
    if is_local or not (OWN_CITATION.search(said) or UNSUPPORTED in said):
        return local
    chunks = state.store.documents.chunks(list(state.trace.openings))
    picks = [pick for chunk in chunks if not state.is_guarded(chunk) for pick in picks_in(chunk)]
    written, cited, _ = of_reply(said.replace(UNSUPPORTED, ""), picks, state.pack, local)
    state.trace.opened((pick.chunk for pick in cited), "cited")
    return written if cited else outcomes.abstention(state, _UNFOUNDED)


@dataclass(frozen=True)
class _Lookups:
    """`earlier` gives the outcome of the last question, at the cost of asking it again."""

    state: State
    earlier: Callable[[], Outcome | None]

    def outcome(self, lookup: Lookup) -> Outcome | None:
        """None if the documents have nothing by that name, so that it is a question like any other."""
        if lookup.kind == "help":
            return outcomes.abstention(self.state, _HELP)
        if lookup.keeps_the_topic:
            return self._continued(lookup)
        if lookup.kind == "sheet":
            return fact_sheet(self.state, lookup.subject)
        if lookup.kind == "mentions":
            return self._mentions(lookup.subject)
        if lookup.kind in ("newest", "oldest"):
            return self._by_age(lookup.kind)
        named = self._named(lookup.subject)
        if lookup.number:
            return self._numbered(lookup, named)
        if lookup.kind == "library" or (len(named) > 1 and not stems(lookup.subject) - ANY_DOCUMENT):
            recent = [each for each in named if lookup.subject and each.id == self._recent()]
            named = recent or named
            if named[1:]:
                return self._library(named)
        if len(named) == 1:
            sections = self._sections(named[0].id)
            return self._overview(named[0].title, sections.units, sections)
        return self._headed(lookup.subject)

    def _named(self, subject: str) -> list[Document]:
        """Those whose title or path has all the subject's words. One that has no others is the one meant."""
        scope, wanted = set(self.state.scope), stems(subject) - ANY_DOCUMENT
        every = [each for each in self.state.store.documents.all() if not scope or each.id in scope]
        names = {
            d: (d.title, PurePath(d.id).stem, PurePath(d.id).name, "/".join(PurePath(d.id).parts[-2:]))
            for d in every
        }
        exact = [
            d for d in every if wanted and any(stems(name) - ANY_DOCUMENT == wanted for name in names[d])
        ]
        is_a_document = not wanted or wanted != stems(subject)
        return exact or [d for d in every if is_a_document and wanted <= stems(" ".join(names[d]))]

    def _sections(self, document: str) -> Sections:
        return Sections(self.state.store.documents.chunks_of(document))

    def _holding(self, phrase: str, among: Sequence[str] = ()) -> list[StoredChunk]:
        found = self.state.store.keywords.search([phrase], _MOST_PLACES, among or self.state.scope)
        return self.state.store.documents.chunks(list(found))

    def _recent(self) -> str | None:
        """The document that the last answer was from, if it was from one."""
        place, citations = _last_place(self.earlier()), getattr(self.earlier(), "citations", ())
        return place.document if place and len({each.document for each in citations}) < 2 else None

    def _numbered(self, lookup: Lookup, named: Sequence[Document]) -> Outcome | None:
        chunks = self._holding(lookup.number.partition("(")[0], [each.id for each in named]) if named else []
        found = {}
        for document in _first_documents(chunks):
            if units := (sections := self._sections(document)).numbered(lookup.number):
                found[document] = units, sections
        if len(found) > 1 and (recent := self._recent()) in found:
            found = {recent: found[recent]}
        if len(found) > 1:
            firsts = [units[0].chunk for units, _ in found.values()]
            self.state.trace.opened(firsts, "read")
            titles = [as_option(chunk.title) for chunk in firsts]
            options = (
                titles if len(set(titles)) == len(titles) else [as_option(_file(c.document)) for c in firsts]
            )
            reason = f"Each has a {lookup.number}."
            return outcomes.clarification(self.state, Prompt.among("document", options), reason)
        for units, sections in found.values():
            heading = _heading(units, sections, lookup.number)
            if lookup.kind == "overview" and sum(unit.words for unit in units) > _MOST_WORDS:
                return self._overview(heading, units, sections)
            return read_out(
                self.state,
                units,
                f"This is the text of {heading if lookup.number in heading else lookup.number}.",
            )
        return None

    def _headed(self, subject: str) -> Outcome | None:
        """As in "the chapter on backups". A bare subject may well be treated elsewhere too."""
        parts = {"chapter", "section"}
        if parts.isdisjoint(words(subject)):
            return None
        name = " ".join(word for word in words(subject) if word not in parts)
        name = name.removeprefix("the ").removeprefix("on ").removeprefix("about ")
        for document in _first_documents(self._holding(name)):
            if units := (sections := self._sections(document)).headed(name):
                return self._overview(_heading(units, sections, name), units, sections)
        return None

    def _overview(self, title: str, units: Sequence[Unit], sections: Sections) -> Answer | None:
        text, sentences = overview(title, units, sections)
        cited = [[unit] for unit in sentences or units[:1]]
        return _answer(self.state, text, cited, CHOSEN) if cited else None

    def _library(self, documents: Sequence[Document]) -> Answer | None:
        largest = sorted(documents, key=lambda each: -each.passages)[: 2 * _MOST_LISTED]
        openers = [unit for each in largest for unit in self._sections(each.id).units[:1]]
        shown = [unit for unit in openers if not self.state.is_guarded(unit.chunk)][:_MOST_LISTED]
        lines = [
            f"The library has {len(documents):,} documents{'. The largest' * (len(shown) < len(documents))}:"
        ]
        lines += [f"- {unit.chunk.title}" for unit in shown]
        reason = 'Ask about any of them, or say "summarise" and its title.'
        return _answer(self.state, "\n".join(lines), [[unit] for unit in shown], reason) if shown else None

    def _by_age(self, kind: str) -> Answer | None:
        """A bare "Which is the newest?" after another subject, or of one document, is about its contents."""
        state, scope = self.state, set(self.state.scope)
        earlier = [lookup_in(each.question) for each in state.request.threads[-2:-1]]
        is_of_files = {"file", "document"} & set(words(state.asked)) or all(earlier)
        entries = (each for each in state.store.documents.entries() if not scope or each.id in scope)
        times = {each.id: time for each in entries if (time := modified_at(each))}
        if not is_of_files or len(times) < 2:
            return None
        document = (max if kind == "newest" else min)(times, key=times.__getitem__)
        text = f"{_file(document)}, last changed on {date.fromtimestamp(times[document])}"
        opening = self._sections(document).units[:1]
        return _answer(self.state, text, [opening], f"That is the {kind} file.") if opening else None

    def _mentions(self, phrase: str) -> Answer | None:
        wanted, places = stems(phrase), dict[str, Unit]()
        found = self.state.store.keywords.first_places(phrase.removeprefix("the "), self.state.scope)
        for chunk in self.state.store.documents.chunks(found[: 2 * _MOST_MENTIONS] if wanted else []):
            for unit in units_of(chunk) if not self.state.is_guarded(chunk) else ():
                if wanted <= stems(unit.text):
                    places.setdefault(chunk.document, unit)
        shown = list(places.values())[:_MOST_MENTIONS]
        lines = [f"- {unit.chunk.title} ({_file(unit.chunk.document)})" for unit in shown]
        more = " So do more, which `askance search --all` lists." if len(shown) < len(places) else ""
        reason = f"These documents have those words.{more}"
        return _answer(self.state, "\n".join(lines), [[unit] for unit in shown], reason) if shown else None

    def _continued(self, lookup: Lookup) -> Outcome:
        earlier = self.earlier()
        if not (place := _last_place(earlier)):
            if isinstance(earlier, Abstention) and earlier.reason in (_END, _UNFOUNDED):
                return outcomes.abstention(self.state, earlier.reason)
            return outcomes.abstention(
                self.state, "There is no earlier answer to go on from. Ask a question first."
            )
        if lookup.kind == "source":
            return self._source(earlier, place)
        sections = self._sections(place.document)
        text = place.quote if isinstance(place, Citation) else place.text
        if not (rest := sections.after(text, place.section)):
            return outcomes.abstention(self.state, _END)
        if lookup.kind == "step" and rest[0].node.kind in ("step", "item", "clause"):
            step = list(takewhile(lambda unit: sections.is_below(unit, rest[0].node.number), rest))
            return read_out(self.state, step, "This comes next.")
        is_new = rest[0].chunk.section != place.section
        section = list(takewhile(lambda unit: unit.chunk.section == rest[0].chunk.section, rest))
        return read_out(
            self.state,
            section,
            "That section ends there. This is the next." if is_new else "This comes next.",
        )

    def _source(self, earlier: Outcome | None, place: Citation | Excerpt) -> Outcome:
        if not isinstance(earlier, Answer):
            doubt = outcomes.abstention(self.state, "That was only the closest text.")
            return replace(doubt, excerpt=place if isinstance(place, Excerpt) else None)
        places = groupby(earlier.citations, _place_name)
        lines = (f"{name}: “{' … '.join(one_line(each.quote) for each in own)}”" for name, own in places)
        return outcomes.composed(self.state, "\n".join(lines), earlier.citations, "That is where it stands.")


def read_out(state: State, units: Sequence[Unit], reason: str) -> Answer:
    """Whole blocks where they fit, and never a heading or a term without what follows it."""
    blocks = [list(block) for _, block in groupby(units, lambda unit: unit.node.number)]
    parts = (
        blocks
        if all(sum(u.words for u in block) <= _MOST_WORDS for block in blocks[:2])
        else [[u] for u in units]
    )
    totals = accumulate(sum(unit.words for unit in part) for part in parts)
    count = max(sum(total <= _MOST_WORDS for total in totals), 1)
    ends = [at for at, part in enumerate(parts, 1) if part[0].node.kind not in ("heading", "term")]
    count = max((at for at in ends if at <= count), default=min(ends, default=count))
    shown = [unit for part in parts[:count] for unit in part]
    text = "\n".join(citation.quote for citation in quoted(shown))
    return _answer(state, text, [shown], f"{reason} {_GOES_ON}" if len(shown) < len(units) else reason)


def _answer(state: State, text: str, cited: Sequence[Sequence[Unit]], reason: str) -> Answer:
    state.trace.opened((unit.chunk for units in cited for unit in units), "cited")
    state.trace.report("lookup", reason)
    return outcomes.composed(state, text, tuple(each for units in cited for each in quoted(units)), reason)


def is_overview(outcome: Outcome) -> TypeGuard[Answer]:
    """Of one document or section, whose title is its first line."""
    return isinstance(outcome, Answer) and outcome.reason == CHOSEN


def _first_documents(chunks: Sequence[StoredChunk]) -> list[str]:
    return list(dict.fromkeys(chunk.document for chunk in chunks))[:_MOST_DOCUMENTS]


def _last_place(outcome: Outcome | None) -> Citation | Excerpt | None:
    if isinstance(outcome, Answer):
        return outcome.citations[-1] if outcome.citations else None
    return outcome.excerpt if isinstance(outcome, Abstention) else None


def _heading(units: Sequence[Unit], sections: Sections, fallback: str) -> str:
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*map(sections.path_of, units), strict=False))
    return [fallback, *(name for name, *_ in shared)][-1]


def _place_name(citation: Citation) -> str:
    page = f"page {citation.page_label or citation.page}" if citation.page else None
    return ", ".join(filter(None, (citation.title, citation.section, page)))


def _file(document: str) -> str:
    return PurePath(document).name
