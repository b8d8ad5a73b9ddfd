"""Invented notes on firms and their people, labelled by the way they were put together."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

from public_data import Row

from synthetic.manuals import Inventor

_MATERIAL = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_TYPES = {
    "firm": "organization",
    "person": "person",
    "place": "location",
    "product": "other",
    "year": "time",
    "date": "time",
    "count": "number",
}


def business_note(inventor: Inventor, real: Mapping[str, Sequence[str]]) -> Row:
    """`real` has names by their entity type. They are mixed in, so that odd spelling is not the only sign."""
    rng, slots = inventor.rng, _slots(inventor, real)
    chosen = rng.sample(_MATERIAL["sentences"], rng.randint(1, 3))
    body = [wording for wording, _ in chosen]
    heading = rng.choice(_MATERIAL["headings"])
    titles = ("{firm}", f"{{firm}}\n{heading}", "notes", heading)
    above = rng.choice(titles) + rng.choice(["\n", "\n\n"])
    wording = rng.choice([above, above, ""]) + rng.choice([" ", " ", " ", "\n"]).join(body)
    used = [slot for slot in dict.fromkeys(re.findall(r"{(\w+)}", wording)) if slot.rstrip("2") in _TYPES]
    return {
        "source": "invented",
        "text": wording.format(**slots).replace("..", "."),
        "entities": [{"text": slots[slot], "type": _TYPES[slot.rstrip("2")]} for slot in used],
        "triples": [[slots[a], relation, slots[b]] for _, triples in chosen for a, relation, b in triples],
    }


def _slots(inventor: Inventor, real: Mapping[str, Sequence[str]]) -> dict[str, str]:
    rng = inventor.rng

    def surname() -> str:
        return rng.choice([inventor.name(), rng.choice(real["person"]).split()[-1]])

    def firm() -> str:
        trade, form = rng.choice(_MATERIAL["industries"]), rng.choice(_MATERIAL["legal_forms"])
        endings = (
            f" {trade}",
            f" {trade}",
            f" {trade} {form}",
            f" {form}",
            f" {inventor.pick('trades')}",
            "",
        )
        return rng.choice([surname(), inventor.name()]) + rng.choice(endings)

    def person() -> str:
        return f"{rng.choice([inventor.name(), rng.choice(real['person']).split()[0]])} {surname()}"

    year = rng.randint(1950, 2030)
    return {
        **{slot: make() for make in (firm, person) for slot in (make.__name__, f"{make.__name__}2")},
        "product": inventor.name() + rng.choice(["", " Pro", " Mini", f" {rng.randint(2, 900)}"]),
        "place": rng.choice([inventor.name(), rng.choice(real["location"])]),
        "year": str(year),
        "date": f"{rng.randint(1, 28)} {rng.choice(['March', 'June', 'October'])} {year + 1}",
        "count": str(rng.randint(100, 900)),
    }
