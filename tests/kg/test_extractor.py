"""The shipped extractor, on text that it was not trained on."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from askance._chunk import Span
from askance._facts import Facts, Mention
from askance._models.links import pair_inputs, things_of
from askance._models.mentions import is_word_boundary

FILM = "The Salt Road is a 1987 Danish film directed by Ingrid Halloway."


def names(models, text):
    (facts,) = models.extractor.extract([text])
    return {mention.span.of(text): mention.type for mention in facts.mentions}


def triples(models, text):
    (facts,) = models.extractor.extract([text])
    return {(link.head.span.of(text), link.relation, link.tail.span.of(text)) for link in facts.links}


def test_whole_names_are_found_with_their_types_and_relations(models):
    assert models.extractor.is_general
    assert names(models, FILM) == {
        "The Salt Road": "other",
        "1987": "time",
        "Danish": "location",
        "Ingrid Halloway": "person",
    }
    assert ("The Salt Road", "director", "Ingrid Halloway") in triples(models, FILM)


def test_a_heading_and_the_first_word_of_a_sentence_are_no_names(models):
    text = "Cleaning the filter\nThe filter is made for us by Tarnwick Filtration. Rinse it in warm water."
    assert names(models, text) == {"Tarnwick Filtration": "organization"}


def test_the_end_of_a_long_text_is_read(models):
    text = "The town grew slowly in the years after the war, and its port was rebuilt. " * 90
    text += "Brightwell Motors was founded by Hana Okafor."
    assert ("Brightwell Motors", "founded by", "Hana Okafor") in triples(models, text)


def test_a_text_without_words_has_no_facts(models):
    assert list(models.extractor.extract(["", " \n"])) == [Facts((), ())] * 2


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from(["Ann Lee", "Oslo", "1999", "[SEP]", " ", "\n", ". ", "-"]) | st.text(max_size=4)
    )
)
def test_mentions_are_whole_words_in_order_and_links_join_them(models, pieces):
    text = "".join(pieces)
    (facts,) = models.extractor.extract([text])
    assert all(is_word_boundary(text, place) for mention in facts.mentions for place in mention.span)
    assert all(first.span.end <= second.span.start for first, second in pairwise(facts.mentions))
    assert all({link.head, link.tail} <= set(facts.mentions) for link in facts.links)
    assert all(0 < each.confidence <= 1 for each in (*facts.mentions, *facts.links))


def test_a_surname_joins_its_person_and_a_pair_is_read_where_it_is_nearest():
    text = "Ann Lee sang. Then Lee left Oslo"
    offsets = [(0, 3), (4, 7), (8, 12), (12, 13), (14, 18), (19, 22), (23, 27), (28, 32)]
    mentions = {
        Span(first, last + 1): Mention(
            span=Span(offsets[first][0], offsets[last][1]), type=kind, confidence=1
        )
        for first, last, kind in ((0, 1, "person"), (5, 5, "person"), (7, 7, "location"))
    }
    things = things_of(text, mentions)
    assert [list(thing) for thing in things] == [[(0, 2), (5, 6)], [(7, 8)]]
    between = pair_inputs(text, offsets, things)["between"]
    assert between[:, 0, 1].tolist() == between[:, 1, 0].tolist() == [6, 7]
