"""The heuristics of a conversation, which need no model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance import InputError, Turn
from askance._dialogue.gaps import gap_before
from askance._dialogue.intent import intent_of, topic_after
from askance._dialogue.prompts import Prompt, as_option, parse_prompt
from askance._dialogue.references import reference_in
from askance._dialogue.replies import Reply, is_new_question, understand
from askance._dialogue.rewrite import unknown_fit
from askance._dialogue.threads import MOST_TURNS, checked_history, threads_of

OVENS = ("DK-40", "DK-60", "TX-40")


def turns(*texts):
    return [Turn(role=("user", "assistant")[at % 2], text=text) for at, text in enumerate(texts)]


def stand_alone(*texts):
    *earlier, thread = threads_of(turns(*texts[:-1]), texts[-1])
    return intent_of(thread, topic_after(earlier), unknown_fit).question


@pytest.mark.parametrize(
    ("follow_up", "meaning"),
    [
        ("How much does it weigh?", "How much does the DK-60 weigh?"),
        ("Who makes its fan?", "Who makes the DK-60's fan?"),
        ("Is this oven heavy?", "Is the DK-60 oven heavy?"),
        ("And the DK-40?", "What is the top temperature of the DK-40?"),
        ("what about the tx40", "What is the top temperature of the tx40?"),
        ("And the weight?", "What is the weight of the DK-60?"),
        ("How long is the warranty?", "How long is the warranty for the DK-60?"),
        ("What does A-021 mean?", "What does A-021 mean?"),
        ("Is it safe to freeze dough?", "Is it safe to freeze dough?"),
        ("What is sourdough, and why is it sour?", "What is sourdough, and why is it sour?"),
    ],
)
def test_a_follow_up_stands_alone(follow_up, meaning):
    assert stand_alone("What is the top temperature of the DK-60?", "300 °C", follow_up) == meaning


def test_the_topic_lasts_until_it_changes():
    chat = ["How hot is the DK-60?", "300 °C", "How wide is it?", "90 cm"]
    assert stand_alone(*chat, "Who makes it?") == "Who makes the DK-60?"
    assert (
        stand_alone(*chat, "Tell me about rye flour.", "It is dark.", "Who sells it?")
        == "Who sells rye flour?"
    )
    assert stand_alone("What was the fee in 2021?", "8 EUR", "And in 2023?") == "What was the fee in 2023?"


def test_a_revision_is_asked_for_and_swapped_by_its_letter():
    prompt = Prompt.among("revision", ["revision C", "revision B"])
    assert (prompt.text, parse_prompt(prompt.text)) == ("Which revision: B or C?", prompt)
    chat = ["When is the filter due?", prompt.text, "b", "Monthly"]
    assert stand_alone(*chat, "And revision C?") == "When is the filter due for revision C?"


def test_a_chosen_option_becomes_the_topic():
    chat = ["How hot does the oven get?", "Which oven: DK-40 or DK-60?", "the 60"]
    assert stand_alone(*chat) == "How hot does the DK-60 oven get?"
    assert stand_alone(*chat, "300 °C", "How heavy is it?") == "How heavy is the DK-60?"


@pytest.mark.parametrize(
    "question",
    [
        "How long does it take to preheat the oven?",
        "Can Odile take her leave in May?",
        "Which oven is the one that steams?",
        "What is due this year?",
        "Who runs IT?",
        "If I open the door, will it beep?",
    ],
)
def test_not_every_pronoun_points_outside(question):
    assert reference_in(question) is None


def test_two_things_to_point_at_unless_the_answer_chose_one():
    def gap(answer, question):
        earlier = threads_of(turns("Which is hotter, the DK-40 or the DK-60?", answer), question)[:-1]
        return gap_before(question, topic_after(earlier), None, has_setting=False)

    assert gap("They are alike.", "How heavy is it?").prompt.text == "Which model: DK-40 or DK-60?"
    assert gap("They are alike.", "How heavy are they?") is None
    assert gap("The DK-60.", "How heavy is it?") is None


@pytest.mark.parametrize(
    ("reply", "meaning"),
    [
        ("2", Reply(("DK-60",))),
        ("the last one", Reply(("TX-40",))),
        ("dk40", Reply(("DK-40",))),
        ("the 60", Reply(("DK-60",))),
        ("Sorry, ours is a TX 40, I think", Reply(("TX-40",))),
        ("40", Reply(("DK-40", "TX-40"))),
        ("not the DK-40", Reply(("DK-60", "TX-40"))),
        ("DK-60 and TX-40", Reply(("DK-60", "TX-40"), wants_each=True)),
        ("all of them", Reply(OVENS, wants_each=True)),
        ("I don't know", Reply(OVENS, wants_each=True)),
        ("all except the DK-60", Reply(("DK-40", "TX-40"), wants_each=True)),
        ("DK-90", Reply(words="DK-90")),
        ("I mean the steam one.", Reply(words="the steam one")),
        ("none of them", Reply()),
    ],
)
def test_what_a_reply_means(reply, meaning):
    assert not is_new_question(reply, Prompt.among("oven", OVENS))
    assert understand(reply, OVENS) == meaning


def test_a_label_beats_a_position_and_a_letter_can_be_one():
    assert understand("2", ["Line 2", "Line 3"]).picks == ("Line 2",)
    assert understand("option 2", ["Line 2", "Line 3"]).picks == ("Line 3",)
    assert understand("a", ["revision A", "revision B"]).picks == ("revision A",)
    assert understand("it is a revision B", ["revision A", "revision B"]).picks == ("revision B",)


@pytest.mark.parametrize(
    "text", ["How heavy is the DK-40?", "Never mind, what does A-021 mean?", "DK-40 brioche temperature"]
)
def test_a_reply_may_be_a_new_question(text):
    assert stand_alone("How hot does it get?", "Which oven: DK-40 or DK-60?", text) == text


labels = st.lists(
    st.sampled_from(["or", ",", ";", ":", "?", "DK-40", "rye", "Ü", "2"]), min_size=1, max_size=4
)


@given(
    st.lists(labels.map(" ".join).map("x {} y".format).map(as_option), min_size=2, max_size=9, unique=True)
)
def test_a_prompt_gives_back_its_options(options):
    prompt = Prompt.among("oven", options)
    assert parse_prompt(prompt.text) == prompt


words = st.sampled_from(
    [
        "it",
        "its",
        "this",
        "that one",
        "the",
        "and",
        "or",
        "not",
        "What about",
        "Which x: a or b?",
        "all",
        "2",
        "DK-40",
        "oven",
        "Rye",
        "2021",
        "does",
        "weigh",
        "'s",
        "?",
        ",",
        "(",
        "\\1",
        "{}",
        "漢字",
        "İ",
        "a",
    ]
)


@given(st.lists(st.lists(words, min_size=1, max_size=7).map(" ".join), min_size=1, max_size=7))
def test_any_conversation_gives_a_question(texts):
    *earlier, thread = threads_of(turns(*texts[:-1]), texts[-1])
    gap_before(thread.question, topic_after(earlier), 0.95, has_setting=False)
    assert intent_of(thread, topic_after(earlier), unknown_fit).question.strip()


@pytest.mark.parametrize(
    ("history", "cause"),
    [
        ([{"role": "system", "text": "Hi"}], "role"),
        (["Hi"], "faulty"),
        (turns("Hi") * (MOST_TURNS + 1), "more than 200 turns"),
        (turns("x" * 20_001), "20,000 characters"),
    ],
)
def test_a_bad_history_is_refused(history, cause):
    with pytest.raises(InputError, match=cause):
        checked_history(history)
