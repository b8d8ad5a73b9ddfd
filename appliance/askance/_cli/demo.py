"""`askance demo`: the bundled sample, in a library of its own."""

from pathlib import Path

from rich.console import Group
from rich.text import Text

from askance._cli.common import JsonOption, PackOption, print_json, print_view, progress
from askance._engine import Appliance
from askance._places import data_folder, pack_choice, pack_folder
from askance_packs._recipe import read_recipe, shipped_recipes
from askance_tui._outcomes import outcome_view
from askance_tui._text import plain

SAMPLE = Path(__file__).parent.parent / "_sample"
QUESTIONS = (
    "How much oil does the generator hold?",
    "What does fault f17 mean?",
    "How many fuel filters are in stock?",
    "What is the part number of the filter?",
    "Can I take the boat out alone?",
    "How do I start the generator by hand?",
    "What is the Wi-Fi password?",
)


def demo(pack: PackOption = None, as_json: JsonOption = False) -> None:
    """Build the pack if it is missing, and ask questions of a small sample."""
    library = data_folder() / "demo"
    with progress() as listener:
        if not pack_folder(pack).exists() and pack_choice(pack) in shipped_recipes():
            from askance_packs._build import build_pack

            build_pack(read_recipe(pack_choice(pack)), "int8", listener)
        box = Appliance.open(library, pack=pack)
        # Another installation of askance may have left its own copy of the sample here.
        box.remove(*(known.id for known in box.documents() if Path(known.id).parent != SAMPLE.resolve()))
        box.add(SAMPLE, label="public", on_event=listener)

    with box:
        if as_json:
            print_json(
                {
                    "library": str(library),
                    "outcomes": [box.ask(question, cache=False).to_dict() for question in QUESTIONS],
                }
            )
            return
        names = [Path(document.id).name for document in box.documents()]
        print_view(plain(f"\nThe sample, from an invented field station: {', '.join(names)}."))
        for question in QUESTIONS:
            view = outcome_view(box.ask(question, cache=False), lambda document: Path(document).name)
            print_view(Group("", Text.assemble(("? ", "bold cyan"), (question, "bold")), view))
    print_view(
        Text('\nNow your own, with the network off:\n  askance add FOLDER\n  askance ask "your question"')
    )
