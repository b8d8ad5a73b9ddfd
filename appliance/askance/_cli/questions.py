"""`ask` and `search`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any

import typer
from rich.console import Group

from askance._ask.risk import DEFAULT_RISK, checked_risk
from askance._cli.batch import BatchOption, run_batch
from askance._cli.common import Exit, JsonOption, LibraryOption, PackOption, RiskOption, progress, report, say
from askance._engine import MOST_HITS, Appliance
from askance._values import Clarification, Outcome, Passage, Step, Turn
from askance_tui._outcomes import hits_view, outcome_view, steps_view
from askance_tui._text import plain

QuestionArgument = Annotated[
    list[str] | None, typer.Argument(metavar="QUESTION", help="In quotes, or as bare words.")
]
WithinOption = Annotated[
    list[str] | None,
    typer.Option(metavar="ID", help="Look only in this document or folder. May be repeated."),
]


def ask(
    question: QuestionArgument = None,
    within: WithinOption = None,
    risk: RiskOption = DEFAULT_RISK,
    explain: Annotated[bool, typer.Option("--explain", help="Show what each stage did.")] = False,
    batch: BatchOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> Exit:
    """Answer with a quote, ask which thing is meant, or say that the documents do not tell."""
    _require_one(question, batch)
    checked_risk(risk)  # once, and not for each row of a batch
    with Appliance.open(library, pack=pack) as box:

        def put(text: str, scope: Sequence[str], history: Sequence[Turn]) -> tuple[Outcome, list[Step]]:
            listener.steps.clear()
            outcome = box.ask(text, within=scope, history=history, risk=risk, on_event=listener)
            return outcome, listener.steps if explain else []

        if batch is not None:
            with progress() as listener:
                return run_batch(batch, within or (), lambda *request: _outcome_json(*put(*request)))
        text, history = " ".join(question or ()), list[Turn]()
        while text:
            with progress() as listener:
                outcome, steps = put(text, within or (), history)
            view = Group(outcome_view(outcome, asked=text), *(("", steps_view(steps)) if steps else ()))
            report(as_json, _outcome_json(outcome, steps), view)
            if as_json or not isinstance(outcome, Clarification):
                break
            history += [Turn(role="user", text=text), Turn(role="assistant", text=outcome.prompt)]
            text = _reply_from_terminal(outcome)
    return Exit.DONE


def search(
    question: QuestionArgument = None,
    top: Annotated[int, typer.Option(min=1, max=MOST_HITS, metavar="N", help="How many passages.")] = 10,
    within: WithinOption = None,
    batch: BatchOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> Exit:
    """Show the passages that ask would consider, best first."""
    _require_one(question, batch)
    with Appliance.open(library, pack=pack) as box, progress() as listener:

        def find(text: str, scope: Sequence[str], history: Sequence[Turn] = ()) -> Sequence[Passage]:
            return box.search(text, top=top, within=scope, history=history, on_event=listener)

        if batch is not None:
            return run_batch(batch, within or (), lambda *request: _hits_json(find(*request)))
        hits = find(" ".join(question or ()), within or ())
    nothing = plain("Nothing was found. Add documents with `askance add PATH`.")
    report(as_json, {"id": None, **_hits_json(hits)}, hits_view(hits) if hits else nothing)
    return Exit.DONE


def _reply_from_terminal(asked: Clarification) -> str:
    """Empty if there is no terminal, or the user has nothing to say."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return ""
    ways = 'Pick one, say "all", or ask' if asked.options else "Reply, or ask"
    say(plain(f"{ways} something else. Enter alone stops.", "dim"))
    try:
        return input("> ").strip()
    except (EOFError, UnicodeDecodeError):
        print()
        return ""


def _require_one(question: list[str] | None, batch: str | None) -> None:
    if bool(question) == (batch is not None):
        raise typer.BadParameter("give either a question or --batch FILE.", param_hint="QUESTION")


def _outcome_json(outcome: Outcome, steps: Sequence[Step]) -> dict[str, Any]:
    return outcome.to_dict() | ({"explain": [asdict(step) for step in steps]} if steps else {})


def _hits_json(hits: Sequence[Passage]) -> dict[str, Any]:
    return {"hits": [asdict(hit) for hit in hits]}
