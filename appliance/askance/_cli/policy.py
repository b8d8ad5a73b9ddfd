"""`askance policy`: what may leave."""

from dataclasses import asdict

import typer

from askance._cli.common import Exit, JsonOption, LibraryOption, PackOption, PurposeOption, progress, report
from askance._cli.questions import QuestionArgument, WithinOption
from askance._engine import Appliance
from askance_tui._policy import policy_view

app = typer.Typer(help="See what the library's policy.toml lets leave.")


@app.command()
def check(
    question: QuestionArgument = None,
    within: WithinOption = None,
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> Exit:
    """Explain the policy and, for a question, show what `ask --escalate` would send. It sends nothing."""
    text = " ".join(question) if question else None
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        found = box.check_policy(text, within=within or (), purpose=purpose, on_event=listener)
    report(as_json, asdict(found), policy_view(found))
    return Exit.IN_PART if found.fault else Exit.DONE
