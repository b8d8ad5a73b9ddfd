"""A small invented library with three labels, indexed once and copied for each test. Model-written."""

import shutil

import pytest

from askance import Appliance

PRESSURE = "What is the maximum pressure of the Halvex press?"
SALARY = "What is the salary of the plant manager?"
ALARM = "What is the alarm code of the vault?"
SHARED = "The night gate opens with the phrase quillfeather."

DOCUMENTS = {
    "public": {
        "canaryname-press.md": f"""# Halvex press

## Ratings

The maximum pressure is 16 bar. The minimum pressure is 2 bar.
The frame is painted green. The press weighs 940 kg.

## Cooling

The oil is cooled by a plate exchanger. A thermostat opens the bypass below 40 °C.
The fan runs only under load.

## Service

For service write to desk@works.example or ring +44 20 7946 0958.
The lead engineer is Margaret Thornbury.
Upgrades are planned under Project Falcon. {SHARED}""",
        "lathe.md": "# Corvin lathe\n\nThe lathe turns at 900 rpm. The lathe weighs 410 kg.",
        "canarytitle.txt": "The canteen opens at 7:30. Soup is served on Fridays.",
        "notice.txt": "The merger closes in canarycopy week.",
    },
    "private": {
        "pay.md": f"# Pay\n\nThe salary of the plant manager is 91,400 EUR, in grade canarypay. {SHARED}",
        "merger.txt": "The merger closes in canarycopy week.",
        "press-faults.md": "# Halvex press faults\n\nThe Halvex press lost pressure in trial canaryfault.",
    },
    "restricted": {"vault.md": "# Vault\n\nThe alarm code of the vault is 7741-canaryvault."},
}


@pytest.fixture(scope="session")
def indexed_works(standard, tmp_path_factory):
    folder = tmp_path_factory.mktemp("canarypath")
    with Appliance.open(folder / "library", pack=standard) as box:
        for label, files in DOCUMENTS.items():
            for name, text in files.items():
                (folder / name).write_text(text, encoding="utf-8")
            box.add(*(folder / name for name in files), label=label)
    return folder


@pytest.fixture
def works(indexed_works, tmp_path, remembered):
    """The folder of the documents."""
    shutil.copytree(indexed_works / "library", tmp_path / "library")
    return indexed_works
