"""`askance pack build`. The builder is imported on use, as it brings a network client."""

from typing import Annotated

import typer

from askance._cli.common import JsonOption, PackOption, progress
from askance._cli.packs import report_installed
from askance._places import pack_choice
from askance_packs._recipe import read_recipe


def build(
    name: Annotated[str | None, typer.Argument(help="standard, large, or a recipe's .toml file.")] = None,
    fp32: Annotated[
        bool, typer.Option("--fp32", help="Do not quantise. The pack is named NAME-fp32.")
    ] = False,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Download pinned weights and build a pack from them."""
    from askance_packs._build import build_pack

    with progress() as listener:
        folder = build_pack(read_recipe(pack_choice(name or pack)), "fp32" if fp32 else "int8", listener)
    report_installed(folder, as_json)
