"""The card of a trained adapter: its data, command and figures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from askance._files import sha256_of
from askance._metrics import auroc
from askance_packs._blueprint import Blueprint
from askance_packs.forge._examples import Example
from askance_packs.forge._lora import Settings

CARD = "card.md"


@dataclass(frozen=True)
class Figures:
    held_out: int
    accuracy: float
    auroc: float | None

    @classmethod
    def of(cls, scored: Sequence[tuple[Example, float]]) -> "Figures":
        right = sum((logit > 0) == example.label for example, logit in scored)
        ranking = auroc([logit for _, logit in scored], [example.label for example, _ in scored])
        return cls(len(scored), right / max(len(scored), 1), ranking)


def card_text(
    blueprint: Blueprint,
    file: Path,
    settings: Settings,
    trained_on: Sequence[Example],
    held_out: Sequence[tuple[Example, float]],
) -> str:
    base = blueprint.card
    revision = f" --revision {base.revision}" if base.revision else ""
    lines = [
        f"# An adapter to {blueprint.role}",
        "",
        f"{'LoRA and a head' if settings.rank else 'A head'} on {base.source} (licence: {base.licence}).",
        "",
        "```console",
        f"$ askance forge train {file.name} FOLDER --role {blueprint.role} \\",
        f"    --base {base.source}{revision} \\",
        f"    --epochs {settings.epochs} --learning-rate {settings.learning_rate:g} "
        f"--rank {settings.rank} --seed {settings.seed}",
        "```",
        "",
        f"The examples have the SHA-256 `{sha256_of(file)}`.",
        "The figures are for the held-out ones, before quantisation.",
        "",
        "| Source | Trained on | Held out | Accuracy | AUROC |",
        "| --- | --- | --- | --- | --- |",
    ]
    for source, count in sorted(Counter(example.source for example in trained_on).items()):
        figures = Figures.of([pair for pair in held_out if pair[0].source == source])
        accuracy = f"{figures.accuracy:.2f}" if figures.held_out else ""
        ranking = "" if figures.auroc is None else f"{figures.auroc:.2f}"
        name = " ".join(source.replace("|", " ").split())
        lines.append(f"| {name} | {count:,} | {figures.held_out:,} | {accuracy} | {ranking} |")
    return "\n".join(lines) + "\n"
