"""`ask` and `search`."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Annotated, Any

import typer
from msgspec.structs import replace
from rich.console import Group

from askance._cli.common import (
    BatchOption,
    Exit,
    JsonOption,
    LibraryOption,
    PackOption,
    PurposeOption,
    RiskOption,
    for_a_purpose,
    progress,
    reply_from_terminal,
    report,
    run_batch,
)
from askance._engine import Appliance
from askance._engine.questions import MOST_HITS
from askance._qa.risk import DEFAULT_RISK, checked_risk
from askance._values import Clarification, Outcome, Step, Turn
from askance._wire import Request, hits_json
from askance_tui._outcomes import hits_view, outcome_view, steps_view
from askance_tui._policy import proposal_view
from askance_tui._progress import EventDisplay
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
    escalate: Annotated[
        bool, typer.Option("--escalate", help="Have the answer written, if the policy allows.")
    ] = False,
    local: Annotated[bool, typer.Option("--local", help="Send nothing, whatever the policy allows.")] = False,
    approve: Annotated[
        str | None, typer.Option(metavar="HASH", help="Let the request with this approval go.")
    ] = None,
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> Exit:
    """Answer with a quote, ask which thing is meant, or say that the documents do not tell."""
    _require_one(question, batch)
    checked_risk(risk)  # once, and not for each row of a batch
    if escalate and local:
        raise typer.BadParameter("give either --escalate or --local.")
    first = Request(" ".join(question or ()), within, purpose=purpose, approve=approve)
    with Appliance.open(library, pack=pack) as box:

        def put(request: Request, listener: EventDisplay) -> tuple[Outcome, list[Step]]:
            listener.steps.clear()
            outcome = box.ask(
                request.question,
                within=request.within or (),
                history=request.history or (),
                risk=risk,
                escalate=escalate if escalate or local else None,
                approve=request.approve,
                purpose=request.purpose,
                cache=batch is None and not explain,
                on_event=listener,
            )
            return outcome, listener.steps if explain else []

        if batch is not None:
            with progress() as listener:
                return run_batch(batch, first, lambda row: _outcome_json(*put(row, listener)))
        request: Request | None = first
        while request:
            with progress() as listener:
                outcome, steps = put(request, listener)
            views = [
                *([steps_view(steps)] if steps else []),
                *([proposal_view(outcome.proposal)] if outcome.proposal else []),
            ]
            view = Group(outcome_view(outcome, asked=request.question), *(Group("", each) for each in views))
            report(as_json, _outcome_json(outcome, steps), view)
            request = None if as_json else _next_from_terminal(request, outcome)
    return Exit.DONE


def search(
    question: QuestionArgument = None,
    top: Annotated[int, typer.Option(min=1, max=MOST_HITS, metavar="N", help="How many passages.")] = 10,
    every: Annotated[
        bool, typer.Option("--all", help="Every passage that has this phrase, in order.")
    ] = False,
    within: WithinOption = None,
    batch: BatchOption = None,
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> Exit:
    """Show the passages that ask would consider, best first."""
    _require_one(question, batch)
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        find = partial(box.search, top=MOST_HITS if every else top, phrase=every, on_event=listener)

        def reply(row: Request) -> dict[str, Any]:
            scope, history = row.within or (), row.history or ()
            return hits_json(find(row.question, within=scope, history=history, purpose=row.purpose))

        if batch is not None:
            return run_batch(batch, Request("", within, purpose=purpose), reply)
        hits = for_a_purpose(partial(find, " ".join(question or ()), within=within or ()), purpose)
    nothing = plain(
        "No passage has that phrase."
        if every
        else "Nothing was found. Add documents with `askance add PATH`."
    )
    report(
        as_json,
        {"id": None, **hits_json(hits)},
        hits_view(hits, question=" ".join(question or ())) if hits else nothing,
    )
    return Exit.DONE


def _next_from_terminal(request: Request, outcome: Outcome) -> Request | None:
    """The same request with its approval, or the reply to a clarifying question."""
    if outcome.proposal:
        consent = reply_from_terminal('Say "yes" to send it. Enter alone keeps it here.').lower()
        return replace(request, approve=outcome.proposal.approval) if consent in ("y", "yes") else None
    if not isinstance(outcome, Clarification):
        return None
    ways = 'Pick one, say "all", or ask something else' if outcome.options else "Reply"
    reply = reply_from_terminal(f"{ways}. Enter alone stops.")
    said = [Turn(role="user", text=request.question), Turn(role="assistant", text=outcome.prompt)]
    return replace(request, question=reply, history=[*(request.history or ()), *said]) if reply else None


def _require_one(question: list[str] | None, batch: str | None) -> None:
    if bool(question) == (batch is not None):
        raise typer.BadParameter("give either a question or --batch FILE.", param_hint="QUESTION")


def _outcome_json(outcome: Outcome, steps: Sequence[Step]) -> dict[str, Any]:
    return outcome.to_dict() | ({"explain": [asdict(step) for step in steps]} if steps else {})
