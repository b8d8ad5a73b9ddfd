"""`askance pack build`. The builder is imported on use, as it brings a network client."""

from typing import Annotated

import typer

from askance._cli.common import JsonOption, PackOption, progress
from askance._cli.packs import report_installed
from askance._places import pack_choice, pack_folder
from askance_packs._recipe import read_recipe, shipped_recipes


def build(
    name: Annotated[
        str | None,
        typer.Argument(help="standard, large, escalation, a recipe's .toml file, or an older pack."),
    ] = None,
    fp32: Annotated[
        bool, typer.Option("--fp32", help="Do not quantise. The pack is named NAME-fp32.")
    ] = False,
    static: Annotated[
        bool,
        typer.Option("--static", help="Fix shapes and scales, for an NPU. The pack is named NAME-static."),
    ] = False,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Download pinned weights and build a pack from them."""
    from askance_packs._build import build_pack
    from askance_packs._upgrade import is_outdated, upgrade_pack

    choice = pack_choice(name or pack)
    base, _, variant = choice.rpartition("-")
    if base in shipped_recipes() and variant in ("fp32", "static"):  # a variant, by the name that it gets
        choice, fp32, static = base, fp32 or variant == "fp32", static or variant == "static"
    with progress() as listener:
        if choice not in shipped_recipes() and is_outdated(pack_folder(choice)):
            folder = upgrade_pack(pack_folder(choice), listener)
        else:
            folder = build_pack(read_recipe(choice), "fp32" if fp32 else "int8", listener, static=static)
    report_installed(folder, as_json)
