"""The policy, the tokens, a request that is about to leave, and the readers' scores."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from askance import PolicyCheck, Proposal, ReaderComparison, Token
from askance_tui._reports import table
from askance_tui._text import counted, plain, short_path


def policy_view(check: PolicyCheck) -> RenderableType:
    heading = [
        plain(short_path(check.file), "bold"),
        *([plain(f"SHA-256 {check.sha256}", "dim")] if check.sha256 else []),
    ]
    rules = [plain(rule, "red" if check.fault and not at else "") for at, rule in enumerate(check.rules)]
    preview = proposal_view(check.proposal) if check.proposal else plain(check.reason or "", "yellow")
    return Group(*heading, *rules, *(("", preview) if check.proposal or check.reason else ()))


def tokens_view(tokens: Sequence[Token]) -> RenderableType:
    if not tokens:
        return Text("There are no named tokens. Make one with `askance token create NAME`.")
    rows = (
        (each.name, ", ".join(each.labels) or "all", "yes" if each.write else "no", each.created)
        for each in tokens
    )
    return table(("Name", "Labels", "Writes", "Created"), rows)


def proposal_view(proposal: Proposal) -> RenderableType:
    rows = [
        ("From", ", ".join(map(short_path, proposal.documents))),
        ("Labelled", ", ".join(proposal.labels)),
        ("Approval", proposal.approval),
    ]
    return Group(
        plain(f"This would go to {proposal.url}, as {counted(proposal.tokens, 'token')}:", "bold cyan"),
        Padding(plain(proposal.text), (1, 0, 1, 2), expand=False),
        table(("", ""), rows),
    )


def readers_view(comparison: ReaderComparison) -> RenderableType:
    def share(value: float | None) -> str:
        return "-" if value is None else f"{value:.2f}"

    rows = (
        (
            score.retrieval,
            comparison.model if score.reader == "remote" else "askance",
            *map(share, (score.accuracy, score.known, score.unknown)),
            f"{score.net_gain:+.2f}",
        )
        for score in comparison.scores
    )
    asked = counted(comparison.questions, "question")
    return Group(
        plain(f"Of {asked}, {comparison.model} knew {comparison.known:,} with no context.\n"),
        table(("Retrieval", "Reader", "Right", "Of the known", "Of the unknown", "Net gain"), rows),
        *(
            [Text.assemble(("\nStopped early. ", "yellow"), plain(comparison.stopped))]
            if comparison.stopped
            else []
        ),
    )
