from types import SimpleNamespace

import pytest

from askance._escalation.answers import UNSUPPORTED, of_reply
from askance._escalation.picks import picks_in
from askance._escalation.support import support_for
from askance._escalation.tasks import LONGEST_UNIT, Task, sections_of, task_in
from documents import chunk


@pytest.mark.parametrize(
    ("question", "task"),
    [
        ("Could you please summarize the leave policy?", Task("summary", "the leave policy")),
        ("Give me a short overview of the XR-200", Task("summary", "the XR-200")),
        ("Compare gas with oil.", Task("comparison", "gas with oil")),
        ("How do gas and oil differ?", Task("explanation", "gas and oil")),
        ("Explain why it trips", Task("explanation", "why it trips")),
        ("Why does it trip?", None),
        ("What does the summary screen show?", None),
        ("contrast agent dose", None),
        ("summary judgment deadline", None),
    ],
)
def test_only_a_plain_request_is_a_task(question, task):
    assert task_in(question) == task


@pytest.mark.parametrize(
    ("claim", "cited"),
    [
        ("The XR-200 has a maximum pressure of 16 bar.", 1),
        ("The XR-200's maximum pressure is 16 bar, whereas the XR-300's is 25 bar.", 2),
        ("Never use mineral oil.", 1),
        ("The XR-200 has a maximum pressure of 25 bar.", 0),
        ("The XR-200 has a maximum pressure of 16 psi.", 0),
        ("The XR-200 has a maximum pressure of -16 bar.", 0),
        ("Use mineral oil.", 0),
        ("The builder sued the bank in 2004.", 0),
        ("The bank sued the builder in Leeds in 2004.", 0),
        ("The pump is very popular with farmers.", 0),
    ],
)
def test_a_sentence_is_supported_only_by_what_says_the_same(models, claim, cited):
    sent = [
        *picks_in(chunk("The maximum pressure is 16 bar. Never use mineral oil.", "XR-200 pump")),
        *picks_in(chunk("The maximum pressure is 25 bar.", "XR-300 pump")),
        *picks_in(chunk("The bank sued the builder in 2004.")),
    ]
    assert len(support_for(claim, sent, models)) == cited


def test_a_unit_is_its_section_nearest_first_up_to_its_limit():
    sections = ["Oil"] + ["Cooling"] * 50 + ["Cooling > Fan"] * 50
    chunks = [chunk(f"{'Word ' * 60}{at}.", section=name, id_=at) for at, name in enumerate(sections)]
    picks = sections_of(Task("summary", "cooling"), [chunks[40]], (), lambda _: chunks)
    assert [pick.chunk.id for pick in picks[:3]] == [40, 39, 41]
    assert {pick.chunk.section for pick in picks} == {"Cooling", "Cooling > Fan"}
    assert 0.95 * LONGEST_UNIT < sum(len(pick.text) for pick in picks) <= LONGEST_UNIT


TORQUES = (
    "Tighten the oil plug to 25 Nm. Tighten the drum bolt to 80 Nm. Marta Lind inspects the drum. "
    "Oskar Brandt signs the logbook. The cover must not be opened while the drum turns. "
    "Order spares at https://parts.example/drum or from desk@works.example."
)


@pytest.mark.parametrize(
    ("claim", "is_supported"),
    [
        ("Tighten the oil plug to 80 Nm.", False),
        ("The plug needs tightening to 80 Nm.", False),
        ("Tighten the oil plug to 80 Nm and the drum bolt to 25 Nm.", False),
        ("The logbook is signed by Marta Lind.", False),
        ("You may open the cover while the drum turns.", False),
        ("Do not tighten the oil plug to 25 Nm.", False),
        ("The oil plug should be tightened to a torque of 25 Nm.", True),
        ("Tighten the oil plug to 25 Nm and the drum bolt to 80 Nm.", True),
        ("The logbook is signed by Oskar Brandt.", True),
        ("Never open the cover when the drum is turning.", True),
        ("Spares are ordered at https://parts.example/drum.", True),
        ("Order spares at https://parts.example/drum?oil=25.", False),
        ("Order spares at https://parts.example/dru.", False),
        ("Order spares at drum.example or from desk@works.example.", False),
        ("Order spares from works@desk.example.", False),
        ("Order [spares](//drum/parts) from desk@works.example.", False),
    ],
)
def test_each_figure_name_negation_and_link_stays_with_its_subject(models, claim, is_supported):
    assert bool(support_for(claim, picks_in(chunk(TORQUES)), models)) == is_supported


@pytest.mark.parametrize("reply", ["Order spares at the.is.to", "Tighten the oil plug to 25 Nm. a.to"])
def test_a_link_is_marked_even_if_it_is_made_of_small_words(models, reply):
    local = SimpleNamespace(question="", guess=None, passages=(), ms=0)
    assert of_reply(reply, picks_in(chunk(TORQUES)), models, local)[0].answer.endswith(UNSUPPORTED)
