"""`askance pack`: building, listing, checking and carrying packs."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Group

from askance._cli.common import Exit, JsonOption, PackOption, complain, print_json, progress, report
from askance._errors import SetupError
from askance._models.manifest import MANIFEST, read_manifest
from askance._models.pack import Pack
from askance._models.probes import LARGEST_ERROR
from askance._places import absolute, bundled_packs, pack_choice, pack_folder, packs_folder
from askance_packs._archive import export_pack, import_pack
from askance_packs._recipe import read_recipe, shipped_recipes
from askance_tui._reports import table
from askance_tui._text import plain

app = typer.Typer(help="Build, check and carry model packs.")

SignOption = Annotated[
    str | None, typer.Option("--sign", metavar="KEY", help="Sign with this key from `askance bundle keygen`.")
]
KeyOption = Annotated[
    str | None, typer.Option("--key", metavar="KEY.pub", help="Refuse what this key's owner did not sign.")
]


@app.command("list")
def list_packs(as_json: JsonOption = False) -> None:
    """List the installed packs, and the recipes that could be built."""
    folders = sorted(path.parent for path in packs_folder().glob(f"[!.]*/{MANIFEST}"))
    folders += [folder for name, folder in bundled_packs().items() if packs_folder() / name not in folders]
    installed = [_describe(folder) for folder in folders]
    rows = [
        (
            pack["name"],
            f"{pack['bytes'] / 1e6:.0f} MB",
            pack["problem"] or ", ".join(dict.fromkeys(pack["models"].values())),
        )
        for pack in installed
    ]
    unbuilt = [name for name in shipped_recipes() if name not in [folder.name for folder in folders]]
    rows += [(name, "not built", read_recipe(name).description) for name in unbuilt]
    report(
        as_json, {"packs": installed, "recipes": shipped_recipes()}, table(("Pack", "Size", "Models"), rows)
    )


@app.command()
def verify(
    name: Annotated[str | None, typer.Argument(help="A pack's name or folder.")] = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> Exit:
    """Check a pack's hashes, and run its probes on this machine."""
    folder = pack_folder(name or pack)
    try:
        with closing(Pack(folder)) as opened:
            errors = opened.verify()
    except SetupError as error:
        if not (folder / MANIFEST).exists():
            raise
        complain(str(error))
        if as_json:
            print_json({"path": str(folder), "ok": False, "reason": str(error), "probe_errors": {}})
        return Exit.IN_PART
    rows = [
        (role, opened.manifest.models[role].card.source, f"{error:.3f}") for role, error in errors.items()
    ]
    verdict = plain(f"Every file matches its hash, and every probe error is within {LARGEST_ERROR}.", "green")
    view = Group(table(("Role", "Model", "Probe error"), rows), verdict)
    report(as_json, {"path": str(folder), "ok": True, "reason": None, "probe_errors": errors}, view)
    return Exit.DONE


@app.command()
def export(file: str, sign: SignOption = None, pack: PackOption = None, as_json: JsonOption = False) -> None:
    """Write a pack to one file, for a machine with no network."""
    export_pack(pack_folder(pack), absolute(file), signer_for(sign))
    report(
        as_json, {"file": str(absolute(file))}, plain(f"Wrote {file}. Install it with `askance pack import`.")
    )


@app.command("import")
def import_(file: str, key: KeyOption = None, as_json: JsonOption = False) -> None:
    """Install a pack from a file, once it has passed its checks here."""
    with progress() as listener:
        folder = import_pack(absolute(file), listener, None if key is None else absolute(key))
    report_installed(folder, as_json)


def signer_for(key: str | None) -> Callable[[bytes], bytes] | None:
    from askance_packs._signing import signer_from  # cryptography is slow to import

    return None if key is None else signer_from(absolute(key))


def report_installed(folder: Path, as_json: bool) -> None:
    pack = _describe(folder)
    report(
        as_json, pack, plain(f"The pack '{folder.name}' is ready: {pack['bytes'] / 1e6:.0f} MB in {folder}")
    )


def _describe(folder: Path) -> dict[str, Any]:
    models, problem = {}, None
    try:
        models = {role: model.card.source for role, model in read_manifest(folder).models.items()}
    except SetupError as error:
        problem = str(error)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    return {"name": folder.name, "path": str(folder), "bytes": size, "models": models, "problem": problem}


@app.command()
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
        typer.Option(
            "--static", help="Fix shapes and scales, for Intel's or Qualcomm's NPU. It is named NAME-static."
        ),
    ] = False,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Download pinned weights and build a pack from them."""
    # On use, as the builder brings a network client.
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
