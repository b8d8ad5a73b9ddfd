"""What the library holds, and what `add` did."""

from collections.abc import Iterable, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from askance import AddReport, Check, Document, Status
from askance_tui._text import counted, plain, short_path


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> RenderableType:
    view = Table(box=None, pad_edge=False, header_style="dim", show_header=any(headers))
    for header in headers:
        view.add_column(header, overflow="fold")
    for row in rows:
        view.add_row(*map(plain, row))
    return view


def add_view(report: AddReport) -> RenderableType:
    counts = [f"{getattr(report, name):,} {name}" for name in ("added", "updated", "unchanged", "removed")]
    return Text(
        f"Documents: {', '.join(counts)}" + (f"; {len(report.skipped):,} skipped" if report.skipped else "")
    )


def problem_lines(report: AddReport) -> list[Text]:
    return [
        Text.assemble((word, style), plain(f" {short_path(problem.path)}: {problem.reason}"))
        for word, style, problems in (
            ("Warning", "yellow", report.warnings),
            ("Skipped", "red", report.skipped),
        )
        for problem in problems
    ]


def documents_view(documents: Sequence[Document]) -> RenderableType:
    if not documents:
        return Text("The library is empty. Add documents with `askance add PATH`.")
    rows = [(short_path(d.id), d.title, d.label, f"{d.passages:,}", edition_of(d)) for d in documents]
    width = 4 + any(row[-1] for row in rows)
    return table(("Document", "Title", "Label", "Passages", "Edition")[:width], (row[:width] for row in rows))


def edition_of(document: Document) -> str:
    if document.superseded_by:
        return f"superseded by {short_path(document.superseded_by)}"
    return f"this or {short_path(document.rival_edition)} is in force" if document.rival_edition else ""


def checks_view(checks: Sequence[Check]) -> RenderableType:
    return table(("", "", ""), ((check.part, check.state, check.detail or "") for check in checks))


def status_view(status: Status) -> RenderableType:
    counts = status.files_changed, status.files_gone
    stale = "{:,} changed and {:,} gone since they were added".format(*counts)
    rows = [
        ("Library", status.library),
        ("Holds", f"{counted(status.documents, 'document')}, {counted(status.passages, 'passage')}"),
        *[("Files", f"{stale}: `askance add` on their folders refreshes them")] * any(counts),
        ("Vectors by", status.embedder or "none yet"),
        ("Pack", status.pack),
        ("Calibration", status.calibration or "none"),
        ("Policy", f"{status.policy or 'none'}; {counted(status.tokens_sent, 'token')} sent in 24 hours"),
        ("Cache", f"{counted(status.cache_hits, 'hit')}, {counted(status.tokens_saved, 'token')} saved"),
    ]
    return Group(table(("", ""), rows), *(plain(problem, "yellow") for problem in status.problems))
