"""`askance tui`. Textual and the pack builder are imported on use, so that other commands start as fast."""

import os
import sys

from askance._cli import demo
from askance._cli.common import LibraryOption, PackOption
from askance._engine import Appliance
from askance._errors import InputError
from askance._places import pack_choice, pack_folder
from askance._qa.risk import DEFAULT_RISK
from askance._runtime.providers import provider_in_use
from askance._values import Listener
from askance_packs._blueprint import read_blueprint
from askance_packs._recipe import read_recipe, shipped_recipes
from askance_tui._app.host import Host, PackOffer


def tui(library: LibraryOption = None, pack: PackOption = None) -> int:
    """Ask questions and look after the library on a full screen."""
    if not is_on_a_terminal():
        raise InputError("`askance tui` needs a terminal.\nIn a script, use `askance ask`.")
    from askance_tui._app.app import run

    with Appliance.open(library, pack=pack) as box:
        return run(box, host_for(pack))


def is_on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def host_for(pack: str | None) -> Host:
    name = pack_choice(pack)

    def build(listener: Listener) -> None:
        from askance_packs._build import build_pack

        build_pack(read_recipe(name), "int8", listener)

    def offer() -> PackOffer | None:
        if pack_folder(pack).exists() or name not in shipped_recipes():
            return None
        blueprints = map(read_blueprint, read_recipe(name).blueprints.values())
        sizes = {file.sha256: file.size for each in blueprints for file in each.files.values()}
        return PackOffer(name=name, megabytes=round(sum(sizes.values()) / 2**20), build=build)

    return Host(
        provider=provider_in_use,
        pack_offer=offer,
        sample=demo.SAMPLE,
        usual_risk=DEFAULT_RISK,
        sample_questions=demo.QUESTIONS,
    )
