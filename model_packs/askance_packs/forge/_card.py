"""The card of a trained adapter: its data, command and figures."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from askance._files import sha256_of
from askance_packs._blueprint import Blueprint
from askance_packs.forge._lora import Settings

CARD = "card.md"

# A source of examples, how many were trained on and held out, and a figure for each column.
Row = tuple[str, int, int, Sequence[float | None]]


def card_text(blueprint: Blueprint, file: Path, settings: Settings, table: str, flags: str = "") -> str:
    base = blueprint.card
    revision = f" --revision {base.revision}" if base.revision else ""
    command = (
        f"train {file.name} FOLDER --role {blueprint.role}{flags} \\\n    --base {base.source}{revision}"
    )
    return (
        f"# An adapter to {blueprint.role}\n\n"
        f"{'LoRA and a head' if settings.rank else 'A head'} on {base.source} (licence: {base.licence}).\n"
        f"{_training(command, file, settings)}{table}"
    )


def tuning_text(file: Path, settings: Settings, table: str) -> str:
    return f"\nIt was then tuned.\n{_training(f'tune FOLDER {file.name} TUNED', file, settings)}{table}"


def table_text(note: str, columns: Sequence[str], rows: Iterable[Row]) -> str:
    lines = [
        note,
        "",
        _line(["Source", "Trained on", "Held out", *columns]),
        _line(["---"] * (3 + len(columns))),
    ]
    for source, trained_on, held_out, figures in rows:
        name = " ".join(source.replace("|", " ").split())
        cells = ["" if figure is None else f"{figure:.2f}" for figure in figures]
        lines.append(_line([name, f"{trained_on:,}", f"{held_out:,}", *cells]))
    return "\n".join(lines) + "\n"


def _training(command: str, file: Path, settings: Settings) -> str:
    unusual = (
        name for name in ("layers", "frozen", "batch") if getattr(settings, name) != getattr(Settings, name)
    )
    others = (
        "".join(f" --{name} {getattr(settings, name)}" for name in unusual)
        + " --bfloat16" * settings.bfloat16
    )
    return (
        f"\n```console\n$ askance forge {command} \\\n"
        f"    --epochs {settings.epochs} --learning-rate {settings.learning_rate:g} "
        f"--rank {settings.rank} --seed {settings.seed}{others}\n```\n\n"
        f"The examples have the SHA-256 `{sha256_of(file)}`.\n"
    )


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
