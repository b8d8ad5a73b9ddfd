"""`askance forge`: the commands that need the `forge` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Annotated

import typer

from askance._cli.common import JsonOption, progress, report, say
from askance._errors import InputError, SetupError
from askance._models.manifest import BaseRole, TrainedRole
from askance._places import absolute
from askance_tui._text import plain

app = typer.Typer(help="Export or train models, as blueprints for packs.")

FolderArgument = Annotated[str, typer.Argument(help="Where to write the blueprint.")]
RevisionOption = Annotated[str | None, typer.Option(help="A commit or branch on the hub.")]
ExamplesArgument = Annotated[str, typer.Argument(help="JSON Lines, in the role's shape: see docs/packs.md.")]
RateOption = Annotated[float, typer.Option(min=1e-6, max=0.1, help="At its peak.")]
RankOption = Annotated[
    int, typer.Option(min=0, max=256, help="Of the adapter. With 0, only the head learns.")
]
SeedOption = Annotated[int, typer.Option(min=0, max=2**32, help="The same seed gives the same adapter.")]
FrozenOption = Annotated[
    int, typer.Option(min=0, max=47, help="Leave the encoder's first layers as they are, to train sooner.")
]
BatchOption = Annotated[int, typer.Option(min=1, max=1024, help="Pairs of texts in each step.")]
Bfloat16Option = Annotated[
    bool, typer.Option("--bfloat16", help="Multiply in 16 bits: faster with AVX512-BF16 or AMX, else slower.")
]


@app.command()
def export(
    model: Annotated[str, typer.Argument(help="A BERT-family model: its name on the hub, or its folder.")],
    folder: FolderArgument,
    role: Annotated[BaseRole, typer.Option(help="What the model was trained to do.")],
    revision: RevisionOption = None,
    query_prefix: Annotated[str, typer.Option(help="What an embedder expects before a question.")] = "",
    passage_prefix: Annotated[str, typer.Option(help="What an embedder expects before a passage.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Export a model as a blueprint: its graphs, without weights."""
    with _needing_the_forge():
        from askance_packs.forge._export import export_blueprint

    say(plain(f"Exporting {model} …"))
    target = absolute(folder)
    is_fused = export_blueprint(
        model, role, target, revision=revision, query_prefix=query_prefix, passage_prefix=passage_prefix
    )
    if not is_fused:
        say(plain("onnxruntime could not fuse this model's attention, so it will run more slowly.", "yellow"))
    report(as_json, {"blueprint": str(target), "role": role, "fused": is_fused}, plain(_hint(folder, role)))


@app.command()
def train(
    examples: ExamplesArgument,
    folder: FolderArgument,
    role: Annotated[TrainedRole, typer.Option(help="What the model is to do.")],
    base: Annotated[
        str, typer.Option(metavar="MODEL", help="The encoder: its name on the hub, or its folder.")
    ],
    revision: RevisionOption = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="Passes over the examples: 2, or 20 to extract.")
    ] = None,
    learning_rate: RateOption = 1e-3,
    rank: RankOption = 16,
    seed: SeedOption = 0,
    layers: Annotated[
        int | None, typer.Option(min=1, max=48, help="Keep only the encoder's first layers, for speed.")
    ] = None,
    frozen: FrozenOption = 0,
    batch: BatchOption = 32,
    bfloat16: Bfloat16Option = False,
    general: Annotated[
        bool,
        typer.Option("--general", help="Let rules add codes, quantities and structure to what it extracts."),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Train a LoRA adapter and a small head on the CPU, and write them as a blueprint."""
    if general and role != "extract":
        raise InputError("--general is for an extractor.\nLeave it out, or give `--role extract`.")
    if (frozen or bfloat16) and role == "extract":
        raise InputError(
            "An extractor adapts all its layers, in 32 bits.\nLeave --frozen and --bfloat16 out."
        )
    with _needing_the_forge():
        from askance_packs.forge._examples import has_passages
        from askance_packs.forge._extractor.train import train_extractor
        from askance_packs.forge._lora import Settings
        from askance_packs.forge._selector import train_selector
        from askance_packs.forge._train import train_blueprint

    epochs = epochs or (20 if role == "extract" else 2)
    settings = Settings(
        rank=rank,
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
        layers=layers,
        frozen=frozen,
        batch=batch,
        bfloat16=bfloat16,
    )
    file, target = absolute(examples), absolute(folder)
    with progress() as listener:
        figures = (
            train_extractor(file, target, base, revision, settings, listener, general=general)
            if role == "extract"
            else train_selector(file, role, target, base, revision, settings, listener)
            if role == "select" or (role == "critique" and has_passages(file))
            else train_blueprint(file, role, target, base, revision, settings, listener)
        )
    scored = f"On {figures.held_out:,} held-out examples, {figures.summary}."
    report(
        as_json,
        {"blueprint": str(target), "role": role, **asdict(figures)},
        plain(f"{scored}\n{_hint(folder, role)}"),
    )


@app.command()
def tune(
    blueprint: Annotated[str, typer.Argument(help="A folder, or `selector`, `critic` or `clarifier`.")],
    examples: ExamplesArgument,
    folder: FolderArgument,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the examples.")] = 1,
    learning_rate: RateOption = 5e-4,
    rank: RankOption = 8,
    seed: SeedOption = 0,
    frozen: FrozenOption = 0,
    batch: BatchOption = 32,
    bfloat16: Bfloat16Option = False,
    as_json: JsonOption = False,
) -> None:
    """Go on training a selector, judge or clarifier, on further examples."""
    with _needing_the_forge():
        from askance_packs._blueprint import read_blueprint
        from askance_packs._recipe import blueprint_named
        from askance_packs.forge._lora import Settings
        from askance_packs.forge._tune import tune_blueprint

    settings = Settings(
        rank=rank,
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
        frozen=frozen,
        batch=batch,
        bfloat16=bfloat16,
    )
    target = absolute(folder)
    with progress() as listener:
        figures = tune_blueprint(blueprint_named(blueprint), absolute(examples), target, settings, listener)
    role = read_blueprint(target).role
    scored = f"On {figures.held_out:,} held-out examples, {figures.summary}."
    report(
        as_json,
        {"blueprint": str(target), "role": role, **asdict(figures)},
        plain(f"{scored}\n{_hint(folder, role)}"),
    )


@app.command()
def prune(
    blueprint: Annotated[str, typer.Argument(help="One that was trained to critique or to clarify.")],
    examples: Annotated[str, typer.Argument(help="Some hundreds like those that it was trained on.")],
    folder: FolderArgument,
    keep: Annotated[float, typer.Option(min=0.05, max=1, help="The share of its layers' weights.")] = 0.5,
    as_json: JsonOption = False,
) -> None:
    """Make a trained model smaller and quicker, without the attention heads and neurons it needs least."""
    with _needing_the_forge():
        from askance_packs.forge._prune import prune_blueprint

    target = absolute(folder)
    with progress() as listener:
        figures = prune_blueprint(absolute(blueprint), absolute(examples), target, keep, listener)
    scored = f"Wrote {folder}. On {figures.held_out:,} held-out examples, {figures.summary}."
    report(as_json, {"blueprint": str(target), **asdict(figures)}, plain(scored))


def _hint(folder: str, role: str) -> str:
    return f"Wrote {folder}. Name it as `{role}` in a recipe, and run `askance pack build RECIPE.toml`."


@contextmanager
def _needing_the_forge() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise SetupError(
            f"The forge needs {error.name}, which is not installed.\n"
            'Run `pip install ".[forge]"` in a checkout of askance.'
        ) from error
