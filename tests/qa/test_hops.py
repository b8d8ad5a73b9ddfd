import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance import Abstention, Answer, Appliance, Step
from askance._qa.multihop.descriptions import description_in, is_plainly_a_description
from askance._text.name_keys import ALIKE, likeness

MANUAL = """# Tarn {0} kiln manual

## Data

The kiln has one chamber. It weighs {1} kg. The fan is made by {2}. It is fitted with the {3} controller.
"""
DOCUMENTS = {
    "dk-40.md": MANUAL.format("DK-40", 210, "Velm Works", "PC-7"),
    "dk-60.md": MANUAL.format("DK-60", 340, "Orsa Air", "PC-9"),
    "dk-90.md": MANUAL.format("DK-90", 515, "Quill Motors", "PC-9"),
    "velm.txt": "Velm Works is a family business. It was founded by Ada Roth in 1987. It is based in Tartu.",
    "orsa.txt": "Orsa Air is a private company. It was founded by Emil Stroud in 1962. It is based in Graz.",
    "pc-7.md": "# PC-7\n\nThe PC-7 is a sealed unit. It costs 340 EUR. It needs a supply of 24 V.",
    "pc-9.md": "# PC-9\n\nThe PC-9 is a sealed unit. It costs 610 EUR. It needs a supply of 48 V.",
    "salt.txt": "Salt Road is a 1922 American film directed by Ann Lee and starring Carl Noon.",
    "ferry.txt": "The Last Ferry is a 1949 American film directed by Bo Kimball.",
    "lee.txt": "Annabel Ruth Lee (4 May 1890 – 2 June 1961) was an American screenwriter, born in Tulsa.",
    "noon.txt": "Carl Noon (9 March 1899 – 1 July 1970) was an American actor, born in Fresno.",
    "kimball.txt": "Bo Kimball (7 April 1911 – 3 May 1984) was an American film maker, born in Reno.",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kilns")
    for name, text in DOCUMENTS.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def kilns(standard, folder, tmp_path_factory):
    with Appliance.open(tmp_path_factory.mktemp("kilns-library"), pack=standard) as box:
        box.add(folder)
        yield box


def files(places):
    return [place.document.rpartition("/")[2] for place in places]


def steps_of(box, question):
    events = []
    box.ask(question, cache=False, on_event=events.append)
    return [event for event in events if isinstance(event, Step)]


@pytest.mark.parametrize(
    ("question", "answer", "cited"),
    [
        ("Who founded the company that makes the DK-40 fan?", "Ada Roth", ["velm.txt", "dk-40.md"]),
        ("Where is the maker of the DK-60's fan based?", "Graz", ["orsa.txt", "dk-60.md"]),
        ("How much does the controller in the DK-40 cost?", "340 EUR", ["pc-7.md", "dk-40.md"]),
        ("When did the director of The Last Ferry die?", "3 May 1984", ["kimball.txt", "ferry.txt"]),
    ],
)
def test_an_answer_from_two_documents_cites_both(kilns, question, answer, cited):
    outcome = kilns.ask(question)
    assert isinstance(outcome, Answer), outcome
    assert answer in outcome.answer
    assert files(outcome.citations) == cited
    assert all(citation.quote in kilns.show(citation.document) for citation in outcome.citations)
    assert set(cited) <= set(files(outcome.passages))
    assert set(files(each for each in kilns.journal(last=1)[0].passages if each.use == "cited")) == set(cited)


@pytest.mark.parametrize(
    "question",
    [
        "Who founded the company that makes the DK-90 fan?",  # which has no document
        "Who founded the company that makes the DK-70 fan?",  # there is no such kiln
        "How many people does the company that makes the DK-40 fan employ?",
        "Who founded the company that paints the DK-40 door?",
    ],
)
def test_a_broken_chain_gives_neither_the_bridge_nor_a_siblings_answer(kilns, question):
    assert isinstance(kilns.ask(question), Abstention)


def test_the_draft_overrules_a_walk_to_the_wrong_person_and_finds_a_fuller_name(kilns):
    """The extractor takes the actor for a second director, and the walk follows it."""
    assert kilns.ask("When did the director of Salt Road die?").guess == "2 June 1961"


def test_a_passage_with_no_word_of_the_question_follows_the_one_that_names_it(kilns):
    hits = kilns.search("What is the birthplace of the director of The Last Ferry?")
    assert files(hits[:2]) == ["ferry.txt", "kimball.txt"]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert len(set(files(hits))) == len(hits)


def test_a_hop_stays_within_the_documents_named(kilns, folder):
    within = [folder / "dk-40.md", folder / "orsa.txt"]
    question = "Who founded the company that makes the DK-40 fan?"
    assert set(files(kilns.search(question, within=within))) == {"dk-40.md", "orsa.txt"}
    assert isinstance(kilns.ask(question, within=within), Abstention)


def test_the_hops_and_both_steps_are_explained(kilns):
    steps = steps_of(kilns, "Who founded the company that makes the DK-40 fan?")
    (hop,) = (step for step in steps if step.stage == "hop")
    assert hop.details[0].startswith('dk-40.md → "Velm Works" → velm.txt')
    assert [step.summary for step in steps if step.stage == "gap"] == [
        "first: What is the company that makes the DK-40 fan?",
        "then: Who founded Velm Works?",
    ]
    assert kilns.journal(last=1)[0].searches[-1] == "Who founded Velm Works?"


def test_a_sure_answer_pays_for_no_hop(kilns):
    assert not {"hop", "gap"} & {step.stage for step in steps_of(kilns, "How much does the DK-40 weigh?")}


def test_the_thing_described_is_the_answer_when_nothing_more_is_asked(kilns):
    outcome = kilns.ask("What is the name of the company that makes the DK-40 fan?")
    assert isinstance(outcome, Answer)
    assert "Velm Works" in outcome.answer


def test_a_comparison_follows_a_bridge_on_each_side(kilns):
    outcome = kilns.ask("Which film has the director who died later, Salt Road or The Last Ferry?")
    assert outcome.guess == "The Last Ferry"


def test_a_planted_passage_cannot_come_back_by_a_hop(box, folder, write):
    question = "Who founded the company that makes the DK-40 fan?"
    planted = write("planted.txt", f"Velm Works. {question} It was founded by Rex Malone.")
    box.add(folder, planted)
    assert "planted.txt" not in files(box.search(question, top=2))
    assert box.ask(question).guess == "Ada Roth"


@pytest.mark.parametrize(
    ("question", "evidence", "description", "is_plain"),
    [
        (
            "Who runs the firm that made the X2?",
            "The X2 is built by Velm.",
            "the firm that made the X2",
            True,
        ),
        ("What is the address of the X2's painter?", "Orsa paints the X2.", "the X2's painter", True),
        ('When did the author of "Salt" die?', "Salt is a novel by Lee.", 'the author of "Salt"', True),
        ("What does the lid of the X2 weigh?", "The X2 has an L4 lid.", "the lid of the X2", False),
    ],
)
def test_a_description_is_the_part_that_the_evidence_accounts_for(question, evidence, description, is_plain):
    assert description_in(question, evidence).of(question) == description
    assert is_plainly_a_description(description) == is_plain


def test_a_bare_name_is_no_description():
    assert description_in("Who founded Velm Works?", "Velm Works is a family business.") is None


@given(
    st.lists(st.sampled_from(["the", "firm", "that", "of", "X2", "'s", "who", '"', "made", "?", "(", "é"]))
)
def test_a_description_is_a_proper_part_of_any_question(words):
    question = " ".join(words)
    if found := description_in(question, "The firm made the X2."):
        assert 0 <= found.start < found.end <= len(question)
        assert found.of(question) != question


@pytest.mark.parametrize(
    ("one", "other", "are_alike"),
    [
        ("Tim Story", "Timothy Kevin Story", True),
        ("Velm Works", "the Velm Works Ltd", True),
        ("Tarn DK-40", "Tarn DK-60", False),
        ("Ada Roth", "Ida Stroud", False),
        ("", "The", False),
    ],
)
def test_likeness(one, other, are_alike):
    assert (likeness(one, other) >= ALIKE) == are_alike
