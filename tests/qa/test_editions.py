"""The edition in force. The documents are invented and model-written."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from askance import Answer, Appliance
from askance._text.editions import Edition, may_be_editions, order_of

OLD = """# Tarn boiler manual

SUPERSEDED. Issued 2019.

## Pressure

The maximum working pressure of the boiler is 12 bar.

## Cleaning

The burner may be cleaned with petrol.

## Weight

The boiler weighs 140 kg."""
NEW = """# Tarn boiler manual

2024 edition

## Limits

The maximum working pressure is now 9 bar.

## Care

The burner must never be cleaned with petrol.

## Weight

The boiler weighs 140 kg."""
BODY = "Staff get 25 days of leave. Leave is booked a week ahead. Unused days lapse in March."
PRESSURE = "What is the maximum working pressure of the boiler?"


def edition(spec):
    file, title, head = spec.split("|")
    return Edition(title, f"/srv/{file}.pdf", f"{title}\n{head}\n{BODY}")


@pytest.mark.parametrize(
    ("one", "other", "order"),
    [
        (
            "w-rev-b|Winch manual|Revision B",
            "w-rev-d|Winch manual|Rev. D. It supersedes revision C.",
            "older",
        ),
        ("m|Winch manual v1.10|", "m|Winch manual v1.9|", "newer"),
        ("hb|Staff handbook 2023|", "hb-2024|Staff Handbook 2024|", "older"),
        ("leave|Leave policy|Effective 1 May 2021", "leave_new|Leave policy|Effective: 2023-02-01", "older"),
        (
            "scan1|Pump manual|SUPERSEDED by the 2024 edition",
            "pump|Pump operating manual|Issued 2024",
            "older",
        ),
        ("a|Pump FAQ|Copyright © 2014-2017 Tarn", "a|Pump FAQ|(c) 2014, 2024 Tarn", "older"),
        ("t4|t4|Pump manual\n5 May 2025", "t4|t4|Pump manual\n2 June 2021", "newer"),
        ("msa|Services agreement|© 2019", "msa|Services agreement|© 2024", None),
        ("a|Field guide|Second edition", "a|Field guide|3rd edition", "older"),
        ("a|Leave policy|Version 2", "a|Leave policy|Version 3\nDRAFT", "unknown"),
        ("a|Leave policy|Version 2, effective 2020", "a|Leave policy|Version 3, effective 2099", "unknown"),
        ("a|Leave policy|Version 2, dated 2024", "a|Leave policy|Version 3, dated 2021", "unknown"),
        ("leave|Leave policy|", "leave (2)|Leave policy|", "unknown"),
        ("a|XR-200 manual|Revision A", "b|XR-300 manual|Revision B", None),
        ("a|XR-200 manual|OBSOLETE", "b|XR-300 manual|", None),
        ("a|Service manual|For the XR-200. Rev A", "b|Service manual|For the XR-300. Rev B", None),
        ("leeds|Staff handbook|Revision 2", "lisbon|Staff handbook|Revision 3", None),
        ("a|Board minutes, 3 March 2024|", "b|Board minutes, 7 April 2024|", None),
        ("minutes-2024-03|Minutes|3 March 2024", "minutes-2024-04|Minutes|7 April 2024", None),
        ("a|Annual report 2023|", "b|Annual report 2024|", None),
        ("a|Standing Order 1|Issued 2020", "b|Standing Order 2|Issued 2024", None),
        ("a|Newsletter, issue 4|", "b|Newsletter, issue 5|", None),
        ("a|Parts|Obsolete parts are listed below.", "b|Parts|", None),
    ],
)
def test_editions_are_told_from_siblings_and_series(one, other, order):
    one, other = edition(one), edition(other)
    assert (order_of(one, other, (one.head, other.head)) if may_be_editions(one, other) else None) == order


@pytest.fixture
def manuals(write):
    return write("docs/boiler-2024.md", NEW), write("docs/boiler-2019.md", OLD)


def test_the_edition_in_force_answers_and_says_that_an_older_differs(box, manuals):
    box.add("docs")
    answer = box.ask(PRESSURE)
    assert ("9 bar" in answer.answer, "12" in answer.answer) == (True, False)
    assert "boiler-2019.md" in answer.reason
    assert "never" in box.ask("May the burner be cleaned with petrol?").answer
    same = box.ask("How much does the boiler weigh?")
    assert (Path(same.citations[0].document), same.reason) == (manuals[0], None)
    assert {Path(hit.document) for hit in box.search(PRESSURE)} == {manuals[0]}


def test_a_title_that_an_older_stemmer_cut_still_meets_its_next_edition(box, manuals):
    box.add(manuals[1])
    box.close()
    with closing(sqlite3.connect("library/documents.db")) as db, db:
        db.execute("UPDATE documents SET work = 'cut otherwis'")
        db.execute("DELETE FROM _sqlite_migrations WHERE name = '009_snowball_stems'")
    with Appliance.open() as opened:
        opened.add(manuals[0])
        assert {Path(hit.document) for hit in opened.search(PRESSURE)} == {manuals[0]}


def test_an_older_edition_is_reached_by_name_or_by_scope(box, manuals):
    box.add("docs")
    for answer in (box.ask(f"{PRESSURE[:-1]} in the 2019 edition?"), box.ask(PRESSURE, within=[manuals[1]])):
        assert "12 bar" in answer.answer
        assert "a newer one replaces" in answer.reason


def test_the_closest_text_says_too_that_it_may_not_be_in_force(box, manuals, write):
    box.add("docs")
    assert "a newer one replaces" in box.ask(PRESSURE, within=[manuals[1]], risk=0.001).reason
    box.remove("docs")
    plain = NEW.replace("2024 edition\n\n", "")
    box.add(write("a/boiler.md", plain), write("b/boiler.md", plain.replace("9 bar", "11 bar")))
    assert "may be the one in force" in box.ask(PRESSURE, risk=0.001).reason


def test_both_answer_until_the_user_says_which_is_in_force(box, manuals, write, cli):
    plain = NEW.replace("2024 edition\n\n", "")
    one, other = write("a/boiler.md", plain), write("b/boiler.md", plain.replace("9 bar", "11 bar"))
    box.add(one, other)
    both = box.ask(PRESSURE)
    assert isinstance(both, Answer)
    assert all(each in both.answer for each in ("9 bar", "11 bar", "a/boiler.md", "b/boiler.md"))
    assert "is in force" in cli("list").out

    assert cli("supersede", other, one).status == 0
    assert "11" not in box.ask(PRESSURE).answer
    box.add(other.rename(other.with_name("old.md")))
    assert [each["superseded_by"] for each in cli("list", "--json").json["documents"]] == [None, str(one)]
    assert cli("supersede", one, "--none").status == 0
    assert [(each.superseded_by, each.rival_edition) for each in box.documents()] == [(None, None)] * 2
