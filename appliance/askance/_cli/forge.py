"""`askance forge`: the commands that need the `forge` extra."""

from typing import Annotated

import typer

from askance._cli.common import JsonOption, report, say
from askance._errors import SetupError
from askance._models.manifest import Role
from askance._places import absolute
from askance_tui._text import plain

app = typer.Typer(help="Turn other models into blueprints for packs.")


@app.command()
def export(
    model: Annotated[str, typer.Argument(help="A BERT-family model: its name on the hub, or its folder.")],
    folder: Annotated[str, typer.Argument(help="Where to write the blueprint.")],
    role: Annotated[Role, typer.Option(help="What the model was trained to do.")],
    revision: Annotated[str | None, typer.Option(help="A commit or branch on the hub.")] = None,
    query_prefix: Annotated[str, typer.Option(help="What an embedder expects before a question.")] = "",
    passage_prefix: Annotated[str, typer.Option(help="What an embedder expects before a passage.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Export a model as a blueprint: its graphs, without weights."""
    try:
        from askance_packs.forge._export import export_blueprint
    except ModuleNotFoundError as error:
        raise SetupError(
            f"The forge needs {error.name}, which is not installed.\n"
            'Run `pip install ".[forge]"` in a checkout of askance.'
        ) from error

    say(plain(f"Exporting {model} …"))
    target = absolute(folder)
    is_fused = export_blueprint(
        model, role, target, revision=revision, query_prefix=query_prefix, passage_prefix=passage_prefix
    )
    if not is_fused:
        say(plain("onnxruntime could not fuse this model's attention, so it will run more slowly.", "yellow"))
    hint = f"Wrote {folder}. Name it as `{role}` in a recipe, and run `askance pack build RECIPE.toml`."
    report(as_json, {"blueprint": str(target), "role": role, "fused": is_fused}, plain(hint))
