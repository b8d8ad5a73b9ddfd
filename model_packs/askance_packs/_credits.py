"""Whose models a pack holds, and under which licences. These files go wherever a pack is carried."""

from importlib.metadata import distribution

from askance._models.manifest import TRAINED_ROLES, Manifest

SPDX = {"apache-2.0": "Apache-2.0", "cc-by-4.0": "CC-BY-4.0", "mit": "MIT"}  # from the model hub's names
CREDITS, APACHE = "licences/MODELS.txt", "licences/Apache-2.0.txt"

_MODELS = """\
The models of the pack '{name}'

Each is its makers' work, under their licence, and comes without warranty.
It was converted to ONNX{changes}. Where it says "adapted", an adapter or a head was trained on top.
The data that a model learnt from may have terms of its own: see docs/packs.md in askance's manual.

{models}"""


def licence_files(pack: Manifest) -> dict[str, bytes]:
    changes = " and quantised" if pack.precision != "fp32" else ""
    credits_ = _MODELS.format(name=pack.name, changes=changes, models="\n".join(_model_credits(pack)))
    apache = distribution("askance").read_text("licenses/LICENSE")  # which asks to be passed on whole
    assert apache, "askance is installed with its licence"
    return {CREDITS: credits_.encode(), APACHE: apache.encode()}


def _model_credits(pack: Manifest) -> list[str]:
    paragraphs = []
    for role, model in pack.models.items():
        card, spdx = model.card, SPDX.get(model.card.licence)
        lines = [
            f"{role}: {card.source}{', adapted' if role in TRAINED_ROLES else ''}",
            *([f"https://huggingface.co/{card.source}/tree/{card.revision}"] if card.revision else []),
            f"Licence: {f'{spdx}, https://spdx.org/licenses/{spdx}' if spdx else card.licence}",
        ]
        paragraphs.append("\n  ".join(lines) + "\n")
    return paragraphs
