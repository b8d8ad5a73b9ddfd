from types import SimpleNamespace

import pytest

from askance._chunk import StoredChunk
from askance._qa.candidate import Candidate
from askance._writing.picks import picks_in
from askance._writing.sections import LONGEST_UNIT, widened
from askance._writing.support import support_for
from askance._writing.tasks import Task, task_in


def chunk(text, title="Manual", section=None, id_=1):
    fields = {"context": title, "page": None, "document": title, "document_stamp": title}
    return StoredChunk(id=id_, text=text, title=title, section=section, **fields)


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
    assert len(support_for(claim, sent, models.verifier)) == cited


def test_a_unit_is_its_section_nearest_first_up_to_its_limit():
    sections = ["Oil"] + ["Cooling"] * 50 + ["Cooling > Fan"] * 50
    chunks = [chunk(f"{'Word ' * 60}{at}.", section=name, id_=at) for at, name in enumerate(sections)]
    hit = Candidate(chunk=chunks[40], keyword=1, cosine=1, fused=1, near_miss=None, is_demoted=False, logit=5)
    picks = widened(
        Task("summary", "cooling"), SimpleNamespace(judged=[hit], candidates=[hit]), lambda _: chunks
    )
    assert [pick.chunk.id for pick in picks[:3]] == [40, 39, 41]
    assert {pick.chunk.section for pick in picks} == {"Cooling", "Cooling > Fan"}
    assert 0.95 * LONGEST_UNIT < sum(len(pick.text) for pick in picks) <= LONGEST_UNIT
