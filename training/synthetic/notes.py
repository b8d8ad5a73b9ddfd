"""Invented notes in the manner of manuals and contracts, labelled by the way they were put together.

Wikipedia has few part numbers and suppliers, and no headings or orders, which begin with capitals too.
"""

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
    "code": "other",
    "product": "other",
    "year": "time",
    "date": "time",
    "period": "time",
    "count": "number",
    "quantity": "number",
}
_PERIODS = ("seconds", "minutes", "hours", "days", "weeks", "months", "years")


def business_note(inventor: Inventor, real: Mapping[str, Sequence[str]]) -> Row:
    """`real` has names by their entity type. They are mixed in, so that odd spelling is not the only sign."""
    rng, slots = inventor.rng, _slots(inventor, real)
    chosen = rng.sample(_MATERIAL["sentences"], rng.randint(1, 3))
    body = [wording for wording, _ in chosen]
    body.insert(rng.randint(0, len(body)), _from_a_manual(inventor, slots))
    heading = rng.choice(_MATERIAL["headings"])
    titles = ("{code} {thing} manual", "{firm}", f"{{product}} User Guide > {heading}", heading, heading)
    above = rng.choice(["", "", "", "## ", "# "]) + rng.choice(titles) + rng.choice(["\n", "\n\n"])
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
        "code": inventor.codes(1)[0],
        "code2": inventor.codes(1)[0],
        "product": inventor.name() + rng.choice(["", " Pro", " Mini", f" {rng.randint(2, 900)}"]),
        "place": rng.choice([inventor.name(), rng.choice(real["location"])]),
        "year": str(year),
        "date": f"{rng.randint(1, 28)} {rng.choice(['March', 'June', 'October'])} {year + 1}",
        "period": f"{rng.randint(2, 90)} {rng.choice(_PERIODS[3:])}",
        "count": str(rng.randint(100, 900)),
        "thing": inventor.pick("things"),
        "part": rng.choice(_MATERIAL["parts"]),
        "party": rng.choice(_MATERIAL["parties"]),
    }


def _from_a_manual(inventor: Inventor, slots: dict[str, str]) -> str:
    """A property, a rule or a step. A property's value is put in `slots`."""
    rng = inventor.rng
    units, statements, _ = inventor.pick("properties")
    unit = rng.choice(units)
    slot = "firm2" if unit == "name" else "period2" if unit in _PERIODS else "quantity"
    slots.setdefault(slot, f"{rng.randint(2, 95)} {unit}")
    statement = rng.choice(statements).removesuffix(".") + "."
    wording: str = rng.choice(
        [statement, inventor.pick("rules")[0], rng.choice(inventor.pick("procedures")[2])]
    )
    return wording.format(t="{thing}", v=f"{{{slot}}}")
