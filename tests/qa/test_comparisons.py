import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance import Abstention, Answer, Appliance
from askance._dialogue.comparisons import comparison_in
from askance._qa.compare import Side, compared, stance_on
from askance._text.countries import countries_in
from askance._text.dates import dates_in
from askance._text.measures import amount_in, order_of

MANUAL = """# Orlen {0} valve manual

## Data

The {0} weighs {1}. Its maximum pressure is {2}. The {0} {3} rated for outdoor use.
"""
DOCUMENTS = {
    "kv-40.md": MANUAL.format("KV-40", "3.2 kg", "8 bar", "is"),
    "kv-60.md": MANUAL.format("KV-60", "900 g", "150 psi", "is not"),
    "tb-7.md": MANUAL.format("TB-7", "12 lb", "0.8 MPa", "is"),
    "salt.txt": "Salt Road is a 1922 American film directed by Ann Lee.",
    "ferry.txt": "The Last Ferry is a 1949 American film directed by Bo Kim.",
    "notes.txt": "In our experience the TB-7 is easier to clean than the KV-40, because its lid comes off.",
}


@pytest.fixture(scope="module")
def valves(standard, tmp_path_factory):
    folder = tmp_path_factory.mktemp("valves")
    for name, text in DOCUMENTS.items():
        (folder / name).write_text(text)
    with Appliance.open(tmp_path_factory.mktemp("valves-library"), pack=standard) as box:
        box.add(folder)
        yield box


@pytest.mark.parametrize(
    ("question", "test", "second"),
    [
        ("Which is heavier, the KV-40 or the TB-7?", "more", "How much does the TB-7 weigh?"),
        ("Does the KV-40 have a lower flow than the TB-7?", "less", "What is the flow of the TB-7?"),
        ("KV-40 or TB-7, which uses more power?", "more", "How much power does TB-7 use?"),
        ("Between Ann Lee and Bo Kim, who is older?", "less", "When was Bo Kim born?"),
        ("Was Ann Lee or Bo Kim born later?", "more", "When was Bo Kim born?"),
        ("Which band has more members Salt or Old Rope?", "more", "How many members does Old Rope have?"),
        (
            "Which film has the director who died first, Salt and Iron or The Ferry?",
            "less",
            "When did the director of The Ferry die?",
        ),
        ("Are both towns, Orm, Kent and Vell, in the same country?", "same", "What country is Vell in?"),
        ("Were Ann Lee and Bo Kim both Irish poets?", "both", "Was Bo Kim an Irish poet?"),
        ("Which is a kind of fern, Orma or Vella?", "which", "Is Vella a kind of fern?"),
        ("Are Ann Lee and Bo Kim Irish poets?", "both", "Is Bo Kim an Irish poet?"),
        ("What are both Orm and Vell?", "shared", "What is Vell?"),
        ("Which has more than 9 ports, Orm or Vell?", "which", "Does Vell have more than 9 ports?"),
        ("Which animated film is newer, Orm or Vell?", "more", "When was Vell released?"),
        ("Which firm, Orm or Vell, makes the fans?", "which", "Does Vell make the fans?"),
        ("Are Orm and Vell both from the Netherlands?", "both", "Is Vell from the Netherlands?"),
        ("Orm and Vell are both made by which firm?", "shared", "Vell is made by which firm?"),
        ("What trade do Ann Lee and Bo Kim have in common?", "shared", "What is the trade of Bo Kim?"),
    ],
)
def test_a_comparison_becomes_a_question_for_each_thing(question, test, second):
    comparison = comparison_in(question)
    assert (comparison.test, comparison.questions[1]) == (test, second)


@pytest.mark.parametrize(
    "question",
    [
        "Can the KV-40 or the TB-7 run dry?",
        "Should I use oil or grease?",
        "Which should I use, the KV-40 or the TB-7?",
        "Are gloves and goggles both required?",
        "Who was the first owner of Salt and Iron?",
        "Is the KV-40 heavier than 40 kg?",
        "Must the KV-40 be drained before the TB-7?",
        "Which is heaviest, the KV-40, the KV-60 or the TB-7?",
        "What is the difference between the KV-40 and the TB-7?",
        "What happened between Ann Lee and Bo Kim?",
        "Can I buy more than 1GB of data?",
    ],
)
def test_other_questions_are_left_alone(question):
    assert comparison_in(question) is None


WORDS = (
    "Which who Is Are Do both the of and or than same as more heavier first has A B KV-4 , ? ( 5 ten kg May"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join))
def test_whatever_is_parsed_is_whole(text):
    if comparison := comparison_in(text):
        assert all(
            t.lower() in q.lower() for t, q in zip(comparison.things, comparison.questions, strict=True)
        )
    assert all(each.low <= each.high for each in [*dates_in(text), amount_in(text)] if each)


@pytest.mark.parametrize(
    ("one", "other", "order"),
    [
        ("900 g", "3.2 kg", "less"),
        ("150 psi", "8 bar", "more"),
        ("24 months", "two years", "equal"),
        ("1,5 kg", "1,200 g", "more"),
        ("5 ft 11 in", "1.7 m", "more"),
        ("2 million", "twenty-five thousand", "more"),
        ("−10 °C", "20 °F", "less"),
        ("6 m³/h", "90 l/min", "more"),
        ("a trio", "four", "less"),
        ("41 kg", "90 lb", None),
        ("5 kg", "8 bar", None),
        ("$5", "6 EUR", None),
        ("$5 per month", "$50", None),
        ("5 to 10 m", "7 m", None),
        ("over 500", "600", None),
    ],
)
def test_amounts_are_ordered_only_if_they_are_alike_and_apart(one, other, order):
    assert order_of(amount_in(one), amount_in(other)) == order


@pytest.mark.parametrize(
    ("one", "other", "order"),
    [
        ("9 June 1956", "October 26, 1956", "less"),
        ("2020-03-04", "4 March 2020", "equal"),
        ("the 1950s", "the 19th century", "more"),
        ("44 BC", "AD 14", "less"),
        ("1956", "June 1956", None),
        ("03/04/2020", "05/02/2020", None),
    ],
)
def test_dates_are_ordered_only_if_they_cannot_overlap(one, other, order):
    assert order_of(*dates_in(one), *dates_in(other)) == order


def test_a_country_is_one_value_under_any_name():
    assert countries_in("a Dutch firm in the Netherlands and New South Wales") == ["Netherlands"]
    assert countries_in("a West German film") == ["Germany"]


@pytest.mark.parametrize(
    ("sentence", "stance"),
    [
        ("The KV-40 is rated for outdoor use.", True),
        ("The KV-40 is not rated for outdoor use.", False),
        ("The KV-40 is rated for outdoor use and needs no cover.", None),
        ("The KV-40 is rated for outdoor use only under a roof.", None),
        ("The KV-40 fits a box that is rated for outdoor use.", None),
    ],
)
def test_only_a_plain_sentence_takes_a_stance(sentence, stance):
    assert stance_on("is rated for outdoor use", sentence) is stance


@pytest.mark.parametrize(
    ("question", "values", "result", "is_proved"),
    [
        ("Are Orm and Vell in the same country?", ("Dutch", "the Netherlands"), "yes", True),
        ("Are Orm and Vell in the same country?", ("France", "Peru"), "no", True),
        ("Are Orm and Vell in the same country?", ("Kent", "England"), "no", False),
        ("Do Orm and Vell use the same kit?", ("SK-11", "SK-12"), "no", True),
        ("Do Orm and Vell have the same owner?", ("IBM", "Big Blue"), "no", False),
        ("Are Orm and Vell both ferns?", ("Orm is a fern.", "Vell is green."), "no", False),
        ("Which was built first, Orm or Vell?", ("1956", "1956"), "Orm", False),
        ("What trade do Orm and Vell share?", ("an Irish poet and smith", "smith"), "smith", True),
    ],
)
def test_a_result_without_proof_is_only_a_guess(question, values, result, is_proved):
    comparison = comparison_in(question)
    sides = zip(comparison.things, comparison.questions, values, strict=True)
    found = compared(comparison, *(Side(thing, asked, v, v, v, 0.99) for thing, asked, v in sides))
    assert (found.text, found.doubt is None) == (result, is_proved)


def test_the_answer_gives_both_values_and_cites_both_manuals(valves):
    steps = []
    answer = valves.ask("Which is heavier, the KV-60 or the KV-40?", risk=0.25, on_event=steps.append)
    assert (answer.guess, answer.answer) == ("KV-40", "KV-40 (KV-60: 900 g; KV-40: 3.2 kg)")
    assert [citation.document[-8:] for citation in answer.citations] == ["kv-60.md", "kv-40.md"]
    assert [getattr(step, "stage", None) for step in steps].count("compare") == 2


@pytest.mark.parametrize(
    ("question", "guess"),
    [
        ("Does the KV-60 have a higher maximum pressure than the KV-40?", "yes"),
        ("Which has the higher maximum pressure, the KV-40 or the TB-7?", "neither"),
        ("Are the KV-40 and the KV-60 both rated for outdoor use?", "no"),
        ("Which is rated for outdoor use, the KV-60 or the TB-7?", "TB-7"),
    ],
)
def test_comparisons_are_answered(valves, question, guess):
    outcome = valves.ask(question, risk=0.25)
    assert (type(outcome), outcome.guess) == (Answer, guess)


def test_a_thing_that_the_documents_lack_wins_and_loses_nothing(valves):
    outcome = valves.ask("Which is heavier, the KV-40 or the KV-90?")
    assert (type(outcome), outcome.confidence) == (Abstention, 0)
    assert "KV-90" in outcome.reason


def test_the_year_of_a_film_is_not_taken_for_the_birth_of_its_director(valves):
    outcome = valves.ask("Which film has the director who is older, Salt Road or The Last Ferry?")
    assert (type(outcome), outcome.confidence) == (Abstention, 0)


def test_a_document_that_makes_the_comparison_is_quoted(valves):
    outcome = valves.ask("Which is easier to clean, the KV-40 or the TB-7?")
    assert outcome.answer.removeprefix("The ").startswith("TB-7")
    assert "TB-7 is easier to clean" in outcome.citations[0].quote
