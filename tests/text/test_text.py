import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance._text.clean import clean
from askance._text.english import is_foreign
from askance._text.identifiers import identifiers, identifiers_and_parts
from askance._text.near_miss import near_miss
from askance._text.sentences import sentences
from askance._text.terms import query_terms


def split(text):
    return [span.of(text) for span in sentences(text)]


def keys(text):
    return [identifier.key for identifier in identifiers(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["It holds 4.7 litres.", "Check it daily!", '"Why?"', "Because."],
        ["Dr. J. Smith et al. (see Fig. 3) agree, e.g. Table 2.", "So do we."],
        ["1. Open the tap.", "Then wait."],
        ["Version 1.0.21 adds TLS.", "2.0 drops it."],
        ["Keep it at 5 °C.", "Never freeze it."],
        ["It needs 230 V.", "Check the fuse.", "It draws 900 W.", "Never cover it."],
        ["See Exhibit A.", "The seller is Velm Inc.", "Its office is at 100 W. Main Street."],
        ["B. The fee is due.", "Is it?", "No. You pay A. A. Milne, e.g. The Bookshop."],
        ["It opens on Oct. 1 at 9 a.m. Monday to Friday.", "It shuts at 5 p.m.", "The gate stays open."],
        ["Final exam ........ 25%"],
        ["Name a day.", "E.g. Monday."],
        ["今日は雨です。", "明日は晴れ。"],
    ],
)
def test_sentences(expected):
    assert split(" ".join(expected)) == expected


@given(st.text(alphabet="ab A1.!?\n\"')。"))
def test_sentences_lose_nothing(text):
    assert "".join("".join(split(text)).split()) == "".join(text.split())


@pytest.mark.parametrize("spelling", ["E-047", "e047", "E47", "E 047", "e_47", "E‑047"])
def test_a_code_has_one_key(spelling):
    assert keys(f"fault {spelling}, again") == ["e47"]


def test_different_identifiers_have_different_keys():
    spellings = ["E-047", "E-470", "F-047", "1.0.21", "1.0.12", "10.2.1", "A-1-23", "A-12-3", "v1.05", "v1.5"]
    assert len(set(keys(", ".join(spellings)))) == len(spellings)


def test_versions_and_settings_are_whole():
    assert (
        keys("v1.0.21 sets dry_run_retries.") == keys("1.0.21 DRY_RUN_RETRIES") == ["1p0p21", "dryrunretries"]
    )


def test_words_and_numbers_are_no_identifiers():
    assert keys("a well-known pump of 1999 lifts 4.5 m, or 10-12 feet") == []


def test_an_identifier_is_found_inside_a_longer_one():
    assert "kt20" in [identifier.key for identifier in identifiers_and_parts("the KT-20-series")]


def test_stop_words_are_searched_only_when_alone():
    assert query_terms("What is the torque?") == ["torque"]
    assert query_terms("The Who") == ["the", "who"]


@given(st.text(st.characters()))
def test_clean_text_can_be_stored_and_printed(text):
    cleaned = clean(text + "\ud800\x1b[2J\0")
    assert clean(cleaned.encode().decode()) == cleaned
    assert not {"\x1b", "\0", "\r"} & set(cleaned)


@pytest.mark.parametrize(
    ("question", "text", "sibling"),
    [
        ("kt20 weight", "The KT-30 weighs 4 kg.", "KT-30"),
        ("kt20 weight", "The KT-30 and the KT-20 weigh 4 kg.", None),
        ("KT-20 or KT-30?", "The KT-30 weighs 4 kg.", None),
        ("KT-20 bolts", "Use M8 bolts.", None),
        ("What is new in 1.2.3?", "1.2.30 adds TLS.", "1.2.30"),
        ("log_size default", "log_level defaults to 2.", "log_level"),
        ("the 5th bolt", "the 6th bolt", None),
    ],
)
def test_near_misses(question, text, sibling):
    miss = near_miss(question, text)
    assert (miss and miss.found) == sibling


@pytest.mark.parametrize(
    "text",
    [
        "Wie hoch ist der Druck?",
        "La pression maximale est de 10 bars.",
        "最大工作压力是多少？",
        "Насос весит 38 kg.",
        "Il-bnedmin kollha jitwieldu ħielsa u ugwali fid-dinjità u d-drittijiet. Huma mogħnija bir-raġuni "
        "u bil-kuxjenza u għandhom iġibu ruħhom ma' xulxin bi spirtu ta' aħwa.",
    ],
)
def test_another_language_is_noticed(text):
    assert is_foreign(text)


@pytest.mark.parametrize(
    "text",
    [
        "who sang la vie en rose",
        "XR-300 drain plug torque",
        "The café is in Rio de la Plata.",
        "Use 5 µm at α = 0.05.",
        "What does 羅生門 mean?",
        "",
    ],
)
def test_english_with_foreign_words_is_english(text):
    assert not is_foreign(text)
