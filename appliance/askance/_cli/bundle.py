"""`askance bundle`. Its parts are imported on use, to keep the other commands quick."""

from typing import Annotated

import typer

from askance._cli.common import Exit, JsonOption, PackOption, complain, print_json, progress, report
from askance._cli.packs import KeyOption, SignOption, signer_for
from askance._places import absolute, pack_folder
from askance_tui._text import plain

app = typer.Typer(help="Make, sign and check the air-gap bundle.")

FolderArgument = Annotated[str, typer.Argument(metavar="DIR", help="The bundle's folder.")]


@app.command()
def build(
    folder: FolderArgument,
    platform: Annotated[
        str | None,
        typer.Option(
            "--platform",
            metavar="P",
            help="linux-x86_64, linux-aarch64, macos-arm64, windows-x64 or windows-arm64. "
            "Default: this machine's.",
        ),
    ] = None,
    python: Annotated[
        str | None,
        typer.Option("--python", metavar="V", help="The target's Python, such as 3.12. Default: this one."),
    ] = None,
    extras: Annotated[
        list[str] | None,
        typer.Option("--extra", metavar="NAME", help="mcp, ocr, openvino or qnn. May be repeated."),
    ] = None,
    library: Annotated[
        str | None,
        typer.Option("--with-library", metavar="FILE", help="A library that `askance export` wrote."),
    ] = None,
    sign: SignOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Gather all that a machine with no network needs into a new folder."""
    from askance_packs.bundle._build import build_bundle
    from askance_packs.bundle._targets import target_of
    from askance_packs.bundle._verify import verify_bundle

    path, target = absolute(folder), target_of(platform, python)
    with progress() as listener:
        build_bundle(
            path,
            target,
            pack_folder(pack),
            listener,
            extras=extras or (),
            library=absolute(library) if library else None,
            signer=signer_for(sign),
        )
    bundle = verify_bundle(path, None)
    size = sum(file.stat().st_size for file in path.rglob("*") if file.is_file())
    said = (
        f"The {'signed' if bundle['signed'] else 'unsigned'} bundle for {target} is ready: "
        f"{size / 1e6:.0f} MB in {path}\nThe SHA-256 of its SHA256SUMS is {bundle['sha256']}.\n"
        f"Install it by running its install.py with Python {target.python}, and the folder to install into."
    )
    report(as_json, {"path": str(path), "bytes": size, **_facts(bundle)}, plain(said))


@app.command()
def verify(folder: FolderArgument, key: KeyOption = None, as_json: JsonOption = False) -> Exit:
    """Check a bundle's files and signature, without running anything in it."""
    from askance_packs.bundle._verify import verify_bundle
    from askance_packs.bundle.install import ONLY_HASHES, RefusalError

    path = absolute(folder)
    try:
        bundle = verify_bundle(path, None if key is None else absolute(key))
    except RefusalError as refusal:
        complain(str(refusal))
        if as_json:
            print_json({"path": str(path), "ok": False, "reason": str(refusal)})
        return Exit.IN_PART
    unchecked = "Give --key to check its signature." if bundle["signed"] else "It is not signed."
    said = (
        f"askance {bundle['version']} for {bundle['platform']} with Python {bundle['python']}.\n"
        f"Every file matches SHA256SUMS, whose own SHA-256 is {bundle['sha256']}.\n"
        f"{f'It was signed by the owner of {key}.' if key else f'{ONLY_HASHES} {unchecked}'}"
    )
    report(as_json, {"path": str(path), "ok": True, "reason": None, **_facts(bundle)}, plain(said))
    return Exit.DONE


@app.command()
def keygen(file: str, as_json: JsonOption = False) -> None:
    """Make a key for signing bundles and packs, and FILE.pub for checking them."""
    from askance_packs._signing import make_keys

    public = make_keys(private := absolute(file))
    said = f"Keep {file} secret. Give {file}.pub to the operator, but not by the same way as the bundle."
    report(as_json, {"private": str(private), "public": str(public)}, plain(said))


def _facts(bundle: dict[str, object]) -> dict[str, object]:
    return {
        name: bundle[name] for name in ("version", "platform", "python", "pack", "extras", "sha256", "signed")
    }
