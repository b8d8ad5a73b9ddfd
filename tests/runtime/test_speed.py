"""What makes askance quick must change no result. Nothing here is timed: `askance bench` does that."""

import re
import sqlite3
from collections import Counter
from contextlib import closing

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance import Abstention, Answer, Progress
from askance._chunk import Chunk
from askance._cli.demo import QUESTIONS, SAMPLE
from askance._models.encoder import Encoder
from askance._models.manifest import GRAPH, PROBES
from askance._models.probes import probe_inputs, signature
from askance._models.select import Selector
from askance._qa.near_duplicates import are_copies, varied
from askance._runtime.optimize import optimized
from askance._runtime.session import PROVIDERS, Session
from askance._runtime.workers import one_ahead
from askance._text.terms import words
from askance_packs._recipe import read_recipe


@pytest.mark.parametrize("role", read_recipe("standard").blueprints)
def test_an_optimized_graph_agrees_with_its_file(models, role):
    folder = models.folder / role
    rewritten = onnx.load_from_string(optimized((folder / GRAPH).read_bytes()))
    assert not {"QAttention", "SkipLayerNormalization"} & {node.op_type for node in rewritten.graph.node}
    is_cut_short = any("first_token" in node.input for node in rewritten.graph.node)
    assert is_cut_short == (role == "clarify")

    quick, plain = Session(folder / GRAPH), onnxruntime.InferenceSession(folder / GRAPH, providers=PROVIDERS)
    found, expected = [], []
    for inputs, _ in probe_inputs(Encoder(folder, models.manifest.models[role].card), folder / PROBES):
        feed = {each.name: np.array([inputs[each.name]]) for each in plain.get_inputs()}
        found += list(signature(quick.run(inputs)))
        expected += list(signature([output[0] for output in plain.run(None, feed)]))
    assert np.sqrt(np.mean(np.subtract(found, expected) ** 2)) < 0.08 * np.std(expected)


@given(st.text(st.characters(codec="ascii")))
def test_ascii_text_splits_into_the_same_words_as_any(text):
    assert words(text) == re.findall(r"[^\W_]+", text.lower())


@given(st.lists(st.lists(st.sampled_from("ab"), max_size=7).map(" ".join), max_size=20))
def test_a_flood_of_copies_is_cut_as_if_every_pair_were_compared(texts):
    chunks, kept = [Chunk(text=text, context="", section=None, page=None) for text in texts], []
    for chunk in chunks:
        if sum(are_copies(chunk, earlier) for earlier in kept) < 3:
            kept.append(chunk)
    assert varied(chunks, 20)[0] == kept


def test_a_batch_is_begun_before_the_one_ahead_of_it_is_stored():
    begun = []
    batches = (begun.append(number) or number for number in range(3))
    assert [(number, len(begun)) for number in one_ahead(batches)] == [(0, 2), (1, 3), (2, 3)]
    assert list(one_ahead([])) == []


def test_a_quote_that_has_rivals_is_still_judged_only_once(box, write, monkeypatch):
    box.add(
        write("a.md", "# Orvane lighthouse\n\nThe lighthouse at Orvane was built in 1871."),
        write("b.md", "# Harbour walks\n\nWalkers pass the Orvane lighthouse, which was built of granite."),
    )
    judged, select = Counter(), Selector.select

    def counted(selector, question, passages):
        judged.update((selector._encoder, question, text) for text, _ in passages)
        return select(selector, question, passages)

    monkeypatch.setattr(Selector, "select", counted)
    assert "1871" in box.ask("When was the lighthouse built?").answer
    judgements = [count for (model, *_), count in judged.items() if model is box._pack.judge._encoder]
    assert set(judgements) == {1}


def test_an_answer_ranks_fewer_passages_than_a_search_and_finds_the_same_best(box):
    def ranking(call, question):
        events = []
        call(question, on_event=events.append)
        step = next(event for event in events if getattr(event, "stage", None) == "select")
        return int(step.summary.split()[2]), step.details[0]

    box.add(SAMPLE)
    quoted = [each for each in QUESTIONS if not box.ask(each, cache=False).to_dict()["working"]]
    asked, searched = ([ranking(call, each) for each in quoted] for call in (box.ask, box.search))
    assert [best for _, best in asked] == [best for _, best in searched]
    assert min(count for count, _ in asked) < min(count for count, _ in searched) / 2


def test_an_answer_during_indexing_says_so_and_is_not_cached(box, write_rows):
    rows = [{"id": n, "text": f"Shelf {n} is empty."} for n in range(150)]
    rows[0]["text"] = "The lighthouse at Orvane was built in 1871."
    question, early = "When was the lighthouse at Orvane built?", []

    def ask_meanwhile(event):
        if isinstance(event, Progress) and event.task == "Reading rows.jsonl" and not early:
            early.extend(box.ask(each) for each in (question, question, "Who owns the harbour?"))

    box.add(write_rows("rows.jsonl", rows), on_event=ask_meanwhile)
    assert [type(outcome) for outcome in early] == [Answer, Answer, Abstention]
    for outcome in early:
        assert "Indexing is unfinished" in outcome.reason
        assert "risk is not claimed" in outcome.reason
    assert ("1871" in early[0].answer, early[1].by) == (True, "local")
    assert box.ask(question).reason is None


def test_doctor_finds_a_vector_that_add_no_longer_looks_for(box, write):
    box.add(write("old.txt", "The kiln is hot."))
    with closing(sqlite3.connect("library/documents.db")) as db, db:
        db.execute("DELETE FROM vectors")
    box.add(write("new.txt", "The glaze is blue."))
    assert box.status().pending == 1
    assert "askance doctor" in box.status().problems[0]
    box.doctor()
    assert box.status().pending == 0


def test_bench_reports_on_the_sample_and_leaves_the_library_alone(standard, cli, tmp_path):
    figures = cli("bench", "--limit", "2", "--json").json
    assert (figures["questions"], figures["answers"], figures["pack"]) == (2, 2, "standard")
    assert figures["passages"] > 10
    assert figures["peak_mb"] > 100
    assert not (tmp_path / "library").exists()


def test_bench_wants_documents_and_questions_together(cli, write):
    run = cli("bench", write("a.txt", "Text."))
    assert (run.status, "--questions" in run.err) == (2, True)
