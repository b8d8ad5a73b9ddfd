"""Run by the installer in a new release: probes every model, then indexes and questions the sample."""

import importlib
import sys
from importlib import resources
from tempfile import TemporaryDirectory

from askance import Appliance, AskanceError, SetupError
from askance._places import bundled_packs

_QUESTION, _ANSWER = "How much oil does the generator hold?", "4.7 litres"
_FRONT_ENDS = ("askance._cli", "fastapi", "psutil", "textual.app", "uvicorn", "watchfiles")


def self_test() -> str:
    for module in _FRONT_ENDS:
        importlib.import_module(module)
    (pack,) = bundled_packs().values()
    with TemporaryDirectory(dir=sys.prefix) as library, Appliance.open(library, pack=pack) as box:
        for check in box.doctor():
            if check.state == "failed":
                raise SetupError(check.detail)
        added = box.add(str(resources.files("askance") / "_sample"))
        for skipped in added.skipped:
            raise SetupError(f"Cannot read {skipped.path}: {skipped.reason}")
        outcome = box.ask(_QUESTION)
    # The evidence is checked and the answer only shown, since a pack of the user's own may rightly abstain.
    if not any(_ANSWER in passage.text for passage in outcome.passages):
        raise SetupError(f"Asked {_QUESTION!r}, it did not find the passage with the answer.")
    answer = outcome.to_dict()["answer"] or "It found the passage, but was not sure."
    return f"Every model passed its probes, and {added.added} files were indexed. {_QUESTION} {answer}"


if __name__ == "__main__":
    try:
        print(self_test())
    except (AskanceError, ImportError) as error:
        sys.exit(str(error))
