"""How an outcome and its stages look in the conversation."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textual.content import Content

from askance import Abstention, Answer, Citation, Clarification, Excerpt, Outcome, Passage, Step
from askance_tui._app.words import MUTED, dotted, lines, place, shortened, text
from askance_tui._grid import SHOWN_ROWS, grid_lines
from askance_tui._preview import from_the_match, needs_no_quote

_NEAREST, _EXCERPT, _METER = 3, 140, 10
_WAYS = {"local": ("local", MUTED), "cache": ("cached", MUTED), "remote": ("remote", "bold $text-warning")}
_MARKS = {True: text("✓ marked right", "$text-success"), False: text("✗ marked wrong", "$text-error")}


class Mark(NamedTuple):
    """`source` counts only in an abstention, whose excerpt and passages are marked one by one."""

    is_right: bool
    source: int


def sources_of(outcome: Outcome | None) -> Sequence[Citation | Excerpt | Passage]:
    if isinstance(outcome, Answer):
        return outcome.citations[:SHOWN_ROWS] if outcome.working else outcome.citations
    if not isinstance(outcome, Abstention):
        return ()
    if not (closest := outcome.excerpt):
        return outcome.passages[:_NEAREST]
    line = max(closest.text.split("\n"), key=len).strip()
    return [closest, *[each for each in outcome.passages if line not in each.text][: _NEAREST - 1]]


def words_of(outcome: Outcome) -> str:
    """The answer, or failing that the closest text."""
    if isinstance(outcome, Abstention) and outcome.excerpt:
        return outcome.excerpt.text
    return outcome.answer if isinstance(outcome, Answer) else ""


def headline(outcome: Outcome, typed: str) -> Content:
    is_rewritten = typed.split() != outcome.question.split()
    parts = [text(f"Taken as: {outcome.question}", f"italic {MUTED}")] if is_rewritten else []
    if isinstance(outcome, Answer):
        answer = text(outcome.answer, "" if outcome.confidence is None else "bold $text-success")
        parts.append(answer.highlight_regex(r"\[unsupported\]", style="bold $text-error"))
        parts += (
            [text(outcome.working, MUTED), *map(text, grid_lines(outcome.rows))] if outcome.working else []
        )
    elif isinstance(outcome, Clarification):
        parts += [text(outcome.prompt, "bold $text-accent"), text(outcome.reason, MUTED)]
        pairs = zip(outcome.options, outcome.answers, strict=False)
        parts += [text(f"{option}: ") + text(answer, "$text-success") for option, answer in pairs]
    elif outcome.excerpt:
        parts += [text("Not sure. The closest text:", "bold $text-warning"), text(outcome.excerpt.text)]
        parts.append(text(_reason(outcome), MUTED))
    else:
        parts.append(
            text("I don't know. " * bool(outcome.passages), "bold $text-warning") + text(_reason(outcome))
        )
        parts += [text("The nearest passages:", MUTED)] * bool(outcome.passages)
    return lines(*parts)


def source_line(source: Citation | Excerpt | Passage, outcome: Outcome) -> Content:
    if isinstance(source, Excerpt):
        return place(source)
    if isinstance(outcome, Abstention) and outcome.excerpt:
        return text("or see ", MUTED) + place(source)
    if isinstance(source, Passage):
        body = source.text.removeprefix(f"{source.section}\n")
        return lines(place(source), text(shortened(from_the_match(body, outcome.question), _EXCERPT), MUTED))
    if isinstance(outcome, Answer) and needs_no_quote(source, outcome):
        return place(source)
    if isinstance(outcome, Answer) and outcome.working:
        return place(source)  # the row is drawn above
    quote = text(source.quote.replace("\n", " ")).stylize("bold underline", *source.span)
    return lines(Content.assemble("“", quote, "”"), place(source))


def verdict(outcome: Outcome, mark: Mark | None, notes: Sequence[str]) -> Content:
    parts = [text(note, "$text-warning") for note in notes]
    if isinstance(outcome, Answer):
        way, time = text(*_WAYS.get(outcome.by, (outcome.by, MUTED))), text(f"{outcome.ms:,.0f} ms", MUTED)
        facts = dotted(_meter(outcome.confidence), way, time, mark and _MARKS[mark.is_right])
        parts = [facts, *([text(_reason(outcome), MUTED)] if outcome.reason else []), *parts]
    elif mark:
        parts.insert(0, text(f"[{mark.source + 1}] ", MUTED) + _MARKS[mark.is_right])
    return lines(*parts)


def trail(steps: Sequence[Step]) -> Content:
    return text(" › ".join(dict.fromkeys(step.stage for step in steps)), MUTED)


def steps_in_full(steps: Sequence[Step]) -> Iterator[tuple[str, str, str]]:
    for step in steps:
        yield step.stage, f"{step.ms:,.0f} ms", "\n".join([step.summary, *step.details])


def _meter(confidence: float | None) -> Content:
    if confidence is None:
        return text("no confidence is stated", MUTED)
    full = round(_METER * confidence)
    bar = text("■" * full, "$text-success") + text("□" * (_METER - full), MUTED)
    return bar + text(f" {min(confidence, 0.99):.0%} sure")


def _reason(outcome: Outcome) -> str:
    return (outcome.reason or "").replace(" (--approve)", "")
