"""Answers, abstentions and search hits."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from askance import Abstention, Answer, Citation, Clarification, Outcome, Passage, Step
from askance_tui._grid import grid_lines
from askance_tui._preview import from_the_match, needs_no_quote
from askance_tui._text import plain, short_path, source

Namer = Callable[[str], str]

_NEAREST = 3
_EXCERPT = 240


def outcome_view(outcome: Outcome, name: Namer = short_path, *, asked: str | None = None) -> RenderableType:
    """`asked` is what the user typed. If it was taken to mean more, that is shown first."""
    is_rewritten = asked is not None and asked.split() != outcome.question.split()
    taken_as = [plain(f"Taken as: {outcome.question}", "dim")] if is_rewritten else []
    if isinstance(outcome, Answer):
        return Group(*taken_as, *_answer(outcome, name))
    if isinstance(outcome, Abstention):
        return Group(*taken_as, *_abstention(outcome, name))
    return Group(*taken_as, *_clarification(outcome))


def hits_view(
    hits: Sequence[Passage], name: Namer = short_path, *, question: str = "", excerpt: int = 2 * _EXCERPT
) -> RenderableType:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(justify="right", style="dim")
    grid.add_column(overflow="fold")
    for rank, hit in enumerate(hits, 1):
        grid.add_row(
            f"{rank}.", Text.assemble(source(hit, name(hit.document)), (f"  {hit.score:.2f}", "dim"))
        )
        text = textwrap.wrap(" ".join(from_the_match(hit.text, question).split()), excerpt)
        grid.add_row("", plain(text[0] + (" …" if text[1:] else "")))
    return grid


def steps_view(steps: Sequence[Step]) -> RenderableType:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(justify="right", style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for step in steps:
        grid.add_row(step.stage, f"{step.ms:.0f} ms", plain(step.summary))
        for detail in step.details:
            grid.add_row("", "", plain(detail, "dim"))
    return grid


def _answer(answer: Answer, name: Namer) -> Iterator[RenderableType]:
    is_composed = answer.confidence is None  # of several sentences, each with its citations' numbers
    text = plain(answer.answer, "green" if is_composed else "bold green")
    text.highlight_words(["[unsupported]"], "bold red")
    yield text
    yield ""
    if answer.working:
        yield from _working(answer, name)
    # A sentence or a procedure is its own quote, and need not be shown twice.
    is_own_quote = "\n".join(citation.quote for citation in answer.citations).split() == answer.answer.split()
    for number, citation in enumerate(() if answer.working else answer.citations, 1):
        if is_composed:
            yield from _numbered(number, citation, name, is_shown=needs_no_quote(citation, answer))
            continue
        if not is_own_quote:
            start, end = citation.span
            quote = citation.quote
            marked = Text.assemble(
                plain(quote[:start]), plain(f"»{quote[start:end]}«", "bold yellow"), plain(quote[end:])
            )
            yield Padding(marked, (0, 0, 0, 2), expand=False)
        yield Padding(source(citation, name(citation.document)), (0, 0, 0, 2), expand=False)
    sure = "" if answer.confidence is None else f"confidence {answer.confidence:.2f} · "
    yield Text(f"  {sure}{answer.by} · {answer.ms:.0f} ms", "dim")
    if answer.reason:
        yield Padding(plain(answer.reason, "dim"), (0, 0, 0, 2), expand=False)


def _working(answer: Answer, name: Namer) -> Iterator[RenderableType]:
    places = {(each.document, each.page): source(each, name(each.document)) for each in answer.citations}
    for line in (plain(answer.working or ""), *map(plain, grid_lines(answer.rows)), *places.values()):
        yield Padding(line, (0, 0, 0, 2), expand=False)


def _numbered(number: int, citation: Citation, name: Namer, *, is_shown: bool) -> Iterator[RenderableType]:
    yield Padding(
        Text.assemble(f"[{number}] ", source(citation, name(citation.document))), (0, 0, 0, 2), expand=False
    )
    if not is_shown:
        yield Padding(plain(citation.quote), (0, 0, 0, 6), expand=False)


def _clarification(asked: Clarification) -> Iterator[RenderableType]:
    yield Text.assemble(plain(asked.prompt, "bold cyan"), " ", plain(asked.reason, "dim"))
    # A reply of "2" means "Line 2" before it means the second option, so such options get no numbers.
    has_numbers = any(re.search(r"(?<![\d.])\d(?![\d.])", option) for option in asked.options)
    for number, (option, answer) in enumerate(zip_longest(asked.options, asked.answers), 1):
        line = plain(f"  {'-' if has_numbers else f'{number}.'} {option}")
        yield Text.assemble(line, ": ", plain(answer, "green")) if answer else line


def _abstention(abstention: Abstention, name: Namer) -> Iterator[RenderableType]:
    if closest := abstention.excerpt:
        yield Text("Not sure. The closest text:\n", "bold yellow")
        for line in (
            plain(closest.text),
            source(closest, name(closest.document)),
            plain(abstention.reason, "dim"),
        ):
            yield Padding(line, (0, 0, 0, 2), expand=False)
        return
    yield Text.assemble(
        ("I don't know. " * bool(abstention.passages), "bold yellow"), plain(abstention.reason)
    )
    if abstention.passages:
        yield Text("\nThe nearest passages:", "dim")
        yield hits_view(abstention.passages[:_NEAREST], name, question=abstention.question, excerpt=_EXCERPT)
