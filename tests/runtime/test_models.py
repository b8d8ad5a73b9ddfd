import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from askance._models.encoder import Encoder, windows
from askance._text.sentences import sentences

FILLER = "".join(f"On day {day} the crew sailed {day * 7 % 50} miles. " for day in range(90))


@given(st.integers(0, 3000), st.integers(4, 600))
def test_windows_cover_every_token(length, room):
    parts = [range(length)[window] for window in windows(length, room)]
    assert set().union(*parts) == set(range(length))
    assert max(map(len, parts)) <= room


def test_the_end_of_a_long_text_counts_for_every_model(models):
    question, fact = "What colour is the lighthouse?", "The lighthouse is painted green."
    without, with_fact = models.embedder.passages([FILLER, FILLER + fact])
    assert (with_fact - without) @ models.embedder.question(question) > 0.02

    low, high = (
        each.relevance for each in models.selector.select(question, [(FILLER, []), (FILLER + fact, [])])
    )
    assert high > low + 1

    (scores,) = models.reader.read([(question, FILLER + fact)])
    assert (FILLER + fact)[slice(*scores.offsets[scores.ends.argmax()])] == "green"


def test_a_very_long_question_does_not_panic(models):
    (scores,) = models.reader.read([(FILLER + "What colour is it?", FILLER)])
    assert np.isfinite(scores.starts).all()


def test_a_vector_does_not_depend_on_its_batch(models):
    alone = models.embedder.passages(["A short text."])[0]
    assert np.array_equal(alone, models.embedder.passages([FILLER, "A short text."])[1])


def test_special_tokens_in_a_document_are_text(models):
    for role, special in (("select", "[SEP]"), ("read", "</s>")):
        folder = models.folder / role
        special_id = Tokenizer.from_file(str(folder / "tokenizer.json")).token_to_id(special)
        assert (
            special_id not in Encoder(folder, models.manifest.models[role].card).tokens(f"a {special} b").ids
        )


@pytest.mark.parametrize(
    "near_miss",
    [
        "The tenant pays the landlord's agent in Leeds.",
        "The landlord's agent does not pay the tenant 40 pounds in Leeds.",
        "The landlord's agent pays the tenant 45 pounds in Leeds.",
    ],
)
def test_the_verifier_rejects_a_near_miss_and_not_a_paraphrase(models, near_miss):
    def logit(text):
        return models.verifier.score(text, "The landlord's agent pays the tenant 40 pounds in Leeds.")

    assert logit(near_miss) < 0 < logit("In Leeds the landlord's agent pays the tenant 40 pounds.")


def test_the_judge_prefers_an_answer_to_a_sentence_on_the_topic(models):
    texts = ("Kiln manual\nThe kiln cools in 9 hours.", "Kiln manual\nThe kiln is lined with brick.")
    answer, other = models.judge.select("How long does the kiln take to cool?", [(t, ()) for t in texts])
    assert answer.answers > 0 > other.answers


def test_the_judge_marks_the_sentence_that_answers(models):
    text = "The kiln is lined with brick. It cools in 9 hours. Its door is of steel."
    (seen,) = models.judge.select("How long does the kiln take to cool?", [(text, sentences(text))])
    before, answer, after = seen.units
    assert answer > 0 > max(before, after)


def test_importing_the_index_first_does_not_crash():
    code = "import askance._runtime.neighbours, askance._runtime.session"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
