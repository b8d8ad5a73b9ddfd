"""What a person would expect, from the real pack. The documents are invented, the cases model-labelled."""

import pytest
from reportlab.pdfgen.canvas import Canvas

from askance import Abstention, Answer, Appliance, InputError, Step
from askance._chunk import Span
from askance._qa.question import parse_question
from askance._text.quantities import with_unit
from conftest import FIXTURES


@pytest.fixture(scope="module")
def bakery(standard, tmp_path_factory):
    with Appliance.open(tmp_path_factory.mktemp("bakery"), pack=standard) as box:
        box.add(FIXTURES / "bakery")
        yield box


def answered(box, question, **options):
    outcome = box.ask(question, **options)
    assert isinstance(outcome, Answer), outcome
    for citation in outcome.citations:
        assert citation.quote in box.show(citation.document)
        assert citation.quote[slice(*citation.span)].rstrip(".") in outcome.answer
    return outcome


@pytest.mark.parametrize(
    ("question", "answer", "file"),
    [
        (
            "What is the top temperature of the DK-60?",
            "300 °C",
            "oven-dk-60.md",
        ),
        ("how heavy is the dk40", "112 kg", "oven-dk-40.md"),
        ("How long does a rye loaf take in the DK-60?", "57 minutes", "oven-dk-60.md"),
        ("DK-40 brioche temperature", "174 °C", "oven-dk-40.md"),
        ("What is the price of BR-347?", "91,81 EUR", "spares.csv"),
        ("How much does BR-347 cost?", "91,81 EUR", "spares.csv"),
        ("What does A-021 mean?", "Steam valve blocked", "alarms.txt"),
        ("what is alarm a012", "Door left open", "alarms.txt"),
        ("What does A21 mean?", "Steam valve blocked", "alarms.txt"),
        ("What is the default of steam_burst_count?", "2", "software.html"),
        (
            "Can I clean the stone of the DK-40 with water?",
            "Never clean the stone with water. Brush it when it is cold instead.",
            "oven-dk-40.md",
        ),
        (
            "Why does the fan of the DK-60 keep running?",
            "The fan keeps running after shutdown because the electronics would otherwise overheat.",
            "oven-dk-60.md",
        ),
    ],
)
def test_as_much_as_the_question_needs(bakery, question, answer, file):
    outcome = answered(bakery, question)
    assert outcome.answer == answer
    assert outcome.citations[0].document.endswith(file)


def test_a_code_is_found_by_its_meaning(bakery):
    """The gate doubts this one, so the row may come as an excerpt."""
    outcome = bakery.ask("Which alarm means that the door is open?")
    assert outcome.guess == "A-012"
    assert isinstance(outcome, Answer) or outcome.excerpt.text == "A-012: Door left open."


@pytest.mark.parametrize(("version", "feature"), [("2.4.11", "timer"), ("2.4.1", "recipes")])
def test_a_version_is_found_whole(bakery, version, feature):
    assert feature in answered(bakery, f"What does version {version} add?").answer


@pytest.mark.parametrize("question", ["How do I descale the DK-60?", "DK-60 steam unit descaling"])
def test_a_procedure_comes_whole_with_its_warning(bakery, question):
    assert answered(bakery, question).answer == (
        "Caution: let the oven cool first, or the steam will scald you.\n\n"
        "1. Shut the water tap.\n2. Pour 7 litres of descaler into the tank.\n3. Run the rinse program twice."
    )


def test_one_detail_of_a_procedure_is_just_that(bakery):
    assert "Shut" not in answered(bakery, "How much descaler goes into the tank of the DK-40?").answer


def test_a_procedure_longer_than_a_passage_comes_whole(box, write):
    steps = [
        f"{n}. Loosen clamp number {n} on the frame by a quarter turn, and wipe it." for n in range(1, 41)
    ]
    box.add(
        write("loom.md", "# Loom\n\n## Removing the warp\n\nWarning: sharp wires.\n\n" + "\n".join(steps))
    )
    outcome = answered(box, "How do I remove the warp?")
    assert len(outcome.citations) > 1
    assert outcome.answer.split() == " ".join(["Warning: sharp wires.", *steps]).split()


@pytest.mark.parametrize(
    "text", ["Never lubricate the loom with olive oil.", "Olive oil must not be used on the loom."]
)
def test_a_negated_value_is_never_given_bare(box, write, text):
    box.add(write("loom.txt", text))
    assert box.ask("Which oil is used on the loom?", risk=0.9).answer == text


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("What does A-022 mean?", "not A-022"),
        ("What is the top temperature of the DK-80?", "not DK-80"),
        ("What does version 2.4.12 add?", "not 2.4.12"),
        ("Who won the 1966 World Cup?", "clearly holds the answer"),
    ],
)
def test_abstains_with_a_reason_and_the_best_passages(bakery, question, reason):
    outcome = bakery.ask(question)
    assert isinstance(outcome, Abstention)
    assert reason in outcome.reason
    assert outcome.passages
    assert outcome.guess


def test_a_row_that_is_not_there_is_not_answered_from_another(bakery):
    assert bakery.ask("What is the time for a wheat loaf in the DK-40?").outcome != "answer"


@pytest.fixture
def firms(box, write):
    box.add(
        write(
            "a.txt",
            "Tessel Mills grinds rye. It was started by Oda Brink. Tessel Mills outbid Varn Grain in 2016.",
        ),
        write("b.txt", "Norby Yeast sells to bakers. It was started by Piet Hallam."),
    )
    return box


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("When did Tessel Mills outbid Varn Grain?", "2016"),
        ("Who outbid Varn Grain?", "Tessel Mills"),
        ("Who started Tessel Mills?", "Oda Brink"),
    ],
)
def test_roles_are_followed(firms, question, answer):
    assert answer in answered(firms, question).answer


@pytest.mark.parametrize(
    "question",
    [
        "When did Varn Grain outbid Tessel Mills?",
        "When was Tessel Mills outbid by Varn Grain?",
        "Who started Varn Grain?",
        "How much rye does Tessel Mills grind in a day?",
    ],
)
def test_what_only_looks_like_the_answer_is_not_given(firms, question):
    assert isinstance(firms.ask(question), Abstention)


def test_documents_that_agree_are_not_rivals(bakery):
    assert answered(bakery, "Can I clean the stone with water?").confidence > 0.7


def test_within_limits_the_documents(bakery):
    for model, weight in (("40", "112 kg"), ("60", "148 kg")):
        within = [FIXTURES / f"bakery/oven-dk-{model}.md"]
        assert answered(bakery, "How much does the oven weigh?", within=within).guess == weight


def test_search_is_best_first_past_the_ranked_few(bakery):
    scores = [hit.score for hit in bakery.search("lamp price", top=40)]
    assert len(scores) == 40
    assert scores == sorted(scores, reverse=True)


def test_chinese_is_found_by_part_of_a_sentence(box, write):
    box.add(write("a.txt", "本设备的保修期为两年。"), write("b.txt", "请每天清洁烤箱内部。"))
    events = []
    assert box.search("保修期", on_event=events.append)[0].document.endswith("a.txt")
    assert "1 by keywords" in events[0].summary


@pytest.mark.parametrize(
    "question", ['"a" AND (b* NEAR', "'; DROP TABLE passages; --", "[SEP] </s>", "?", "\ud800 x"]
)
def test_a_question_is_only_text(bakery, question):
    assert bakery.ask(question).outcome == ("clarify" if question == "?" else "abstain")


@pytest.mark.parametrize("question", ["", " \n", "why " * 501])
def test_an_empty_or_huge_question_is_refused(bakery, question):
    with pytest.raises(InputError):
        bakery.ask(question)


def test_each_stage_reports(bakery):
    events = []
    bakery.ask("Why does the fan of the DK-60 keep running?", cache=False, on_event=events.append)
    assert list(dict.fromkeys(event.stage for event in events if isinstance(event, Step))) == [
        "clarify",
        "compute",
        "retrieve",
        "select",
        "judge",
        "read",
        "gate",
    ]


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("Isn't the oven gas-fired?", "yes_no"),
        ("If it smokes, should I open the door?", "yes_no"),
        ("Can you tell me the weight?", "other"),
        ("Do you know how heavy it is?", "amount"),
        ("How many steps are there?", "amount"),
        ("What should I do when it beeps?", "how"),
        ("Why can I not steam?", "why"),
    ],
)
def test_kinds_of_question(question, kind):
    assert parse_question(question).kind == kind


@pytest.mark.parametrize(
    ("text", "number", "expected"),
    [
        ("not below −15 °C", "15", "below −15 °C"),
        ("every 1500 baking hours.", "1500", "every 1500 baking hours"),
        ("costs $4.5 million now", "4.5", "$4.5 million"),
        ("between 5 °C and 9 °C", "5 °C and 9", "between 5 °C and 9 °C"),
        ("between 5 °C and 9 °C", "5", "5 °C"),
        ("give 5 mg/kg daily", "5", "5 mg/kg"),
        ("defaults to 3 unless set", "3", "3"),
        ("pages 10-12 mention it", "12", "12"),
        ("The mesh is 75 micrometres wide.", "75", "75 micrometres"),
    ],
)
def test_a_number_keeps_its_sign_and_unit(text, number, expected):
    start = text.index(number)
    assert with_unit(text, Span(start, start + len(number))).of(text) == expected


@pytest.mark.parametrize(
    ("question", "file"),
    [
        ("Wie hoch ist der maximale Druck?", "de.txt"),
        ("最大工作压力", "zh.txt"),
        ("ｼｬｯﾀｰ", "ja.txt"),
        ("냉각수", "ko.txt"),
        ("Cre\u0300che e\u0301te\u0301", "fr.txt"),
    ],
)
def test_another_language_is_found_and_shown_but_not_quoted(box, write, question, file):
    texts = {
        "de.txt": "Der maximale Druck ist 10 bar, und die Pumpe wiegt 38 kg.",
        "zh.txt": "本泵的最大工作压力为十巴。",
        "ja.txt": "作業の前にシャッターを閉めてください。",
        "ko.txt": "냉각수는 매년 교체하십시오.",
        "fr.txt": "La crèche est fermée pendant les mois de l'été.",
    }
    box.add(FIXTURES / "bakery/oven-dk-40.md", *(write(name, text) for name, text in texts.items()))
    outcome = box.ask(question)
    assert outcome.passages[0].document.endswith(file)
    assert "not seem to be in English" in outcome.reason


def test_a_caption_tells_two_tables_apart(box, write):
    table = "Takings in {}\n\n| Shop | Sales |\n| - | - |\n| Harbour | {} EUR |\n| Market | 900 EUR |\n\n"
    box.add(
        write("takings.md", "# Annual report 2023\n\n" + table.format(2022, 410) + table.format(2023, 560))
    )
    outcome = answered(box, "What were the sales of the Harbour shop in 2022?")
    assert (outcome.answer, outcome.citations[0].section) == ("410 EUR", "Takings in 2022")
    assert answered(box, "What were the sales of the Harbour shop in 2023?").answer == "560 EUR"
    assert box.ask("What were the sales of the Harbour shop?").prompt == "Which year: 2022 or 2023?"


def test_a_citation_gives_the_printed_page_and_no_password_is_stored(cli, loaded, tmp_path):
    pdf = Canvas(str(tmp_path / "oven.pdf"), encrypt="zanzibarquux")
    pdf.addPageLabel(0, style="ROMAN_LOWER", start=4)
    pdf.drawString(72, 700, "The oven weighs 112 kg.")
    pdf.save()
    assert "--password" in cli("add", "oven.pdf").err
    assert cli("add", "oven.pdf", "--password", "zanzibarquux").status == 0
    assert "page 1 (printed as iv)" in cli("ask", "How much does the oven weigh?").out
    assert cli("add", "oven.pdf", "--json").json["unchanged"] == 1
    assert not any(b"zanzibarquux" in file.read_bytes() for file in (tmp_path / "library").iterdir())
