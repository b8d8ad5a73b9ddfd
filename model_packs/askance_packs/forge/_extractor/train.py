"""From texts with entities and triples to the blueprint of an extractor."""

import random
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import astuple
from pathlib import Path

import onnx
import torch

from askance._chunk import Span
from askance._facts import Facts, Mention
from askance._models.encoder import Encoder
from askance._models.extract import Extractor, Schema
from askance._models.links import pair_inputs
from askance._models.manifest import LINKER, POINTER, SCHEMA, write_json
from askance._models.mentions import TYPES, marks_of
from askance._models.probes import Probe, signature
from askance._runtime.workers import Workers
from askance._values import Listener
from askance_packs._blueprint import Blueprint
from askance_packs._build import write_model
from askance_packs.forge._base import Base, graph_of
from askance_packs.forge._card import CARD, card_text, table_text
from askance_packs.forge._draft import drafting
from askance_packs.forge._extractor.examples import Example, labels_of, read_examples
from askance_packs.forge._extractor.figures import Figures, tuned
from askance_packs.forge._extractor.heads import PointerNetwork
from askance_packs.forge._extractor.lessons import lessons_of, model_inputs
from askance_packs.forge._extractor.network import Network
from askance_packs.forge._lora import Settings
from askance_packs.forge._samples import PROBE_PAIRS

_HELD_OUT_SHARE = 0.06


def train_extractor(
    file: Path,
    target: Path,
    model: str,
    revision: str | None,
    settings: Settings,
    listener: Listener,
    *,
    general: bool,
) -> Figures:
    examples = read_examples(file)
    trained_on, held_out = _split(examples, settings.seed)
    types, relations, claim_types, claim_relations = labels_of(examples)
    schema = Schema(
        entity_types=types,
        relations=relations,
        general=general,
        mention_threshold=0.5,
        link_threshold=0.5,
        claim_types=claim_types,
        claim_relations=claim_relations,
    )
    with drafting(target) as draft:
        base = Base(model, revision, draft, settings)
        network = Network(base, schema, settings.rank)
        lessons = [
            lesson
            for example in trained_on
            for lesson in lessons_of(example, base.tokenizer, base.token_limit, schema)
        ]
        network.learn(lessons, settings, listener)
        probes = [_probe(base, network, text) for _, text in PROBE_PAIRS]
        blueprint = base.write("extract", network, _tagger_graph(network), probes, network.replaced)
        (draft / LINKER).write_bytes(_linker_graph(network, schema).SerializeToString())
        if network.pointer:
            (draft / POINTER).write_bytes(_pointer_graph(network.pointer).SerializeToString())
        write_json(draft / SCHEMA, schema)
        schema, results = _tried_out(base, draft, held_out, listener)
        write_json(draft / SCHEMA, schema)
        card = _card(blueprint, file, settings, schema, trained_on, results)
        (draft / CARD).write_text(card, encoding="utf-8")
    return Figures.of(results)


def _split(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    texts = sorted({example.text for example in examples})
    held = {example.text for example in examples if example.held_out}
    held = held or set(random.Random(seed).sample(texts, int(_HELD_OUT_SHARE * len(texts))))
    return [e for e in examples if e.text not in held], [e for e in examples if e.text in held]


def _probe(base: Base, network: Network, text: str) -> Probe:
    encoded = base.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
    marks = marks_of(text, encoded["offset_mapping"])
    inputs = model_inputs(base.tokenizer, encoded["input_ids"], marks)
    with torch.no_grad():
        outputs = network.read({name: values[None] for name, values in inputs.items()})
    expected = signature([output[0].numpy() for output in outputs])
    return Probe([text], [round(float(value), 4) for value in expected], marks)


def _tagger_graph(network: Network) -> onnx.ModelProto:
    ones = torch.ones(1, 5, dtype=torch.long)
    states = torch.zeros(1, 5, network.encoder.config.hidden_size)
    inputs = {"last_hidden_state": states, "shapes": ones, "attention_mask": ones.clone()}
    outputs = ["tags", "states", "is_working"]
    return graph_of(network.head, inputs, outputs, {name: {1: "tokens"} for name in inputs})


def _pointer_graph(pointer: PointerNetwork) -> onnx.ModelProto:
    inputs = {"states": torch.zeros(5, pointer.word.in_features), "shapes": torch.ones(5, dtype=torch.long)}
    outputs = ["relations", "types", "queries", "keys"]
    return graph_of(pointer, inputs, outputs, {name: {0: "tokens"} for name in inputs})


def _linker_graph(network: Network, schema: Schema) -> onnx.ModelProto:
    """It is traced on a text in which each letter is a token, and three of them are things."""
    text, spans = "A B C", [Span(at, at + 1) for at in range(5)]
    things = [{span: Mention(span=span, type="", confidence=1)} for span in spans[::2]]
    inputs = {
        "states": torch.zeros(len(text), network.encoder.config.hidden_size),
        "tags": torch.zeros(len(text), TYPES + len(schema.entity_types)),
        **{name: torch.from_numpy(value) for name, value in pair_inputs(text, spans, things).items()},
    }
    axes = {
        "states": {0: "tokens"},
        "tags": {0: "tokens"},
        "pooling": {0: "things", 1: "tokens"},
        "features": {0: "things", 1: "things"},
        "between": {1: "things", 2: "things"},
    }
    return graph_of(network.linker, inputs, ["related", "relations"], axes)


def _tried_out(
    base: Base, draft: Path, held_out: Sequence[Example], listener: Listener
) -> tuple[Schema, list[tuple[Example, Facts]]]:
    """Builds the int8 model, so that its thresholds and figures are those of what will run."""
    folder = draft.with_name("model")
    model = write_model(draft, base.source.paths(), "int8", folder, listener)
    with closing(Workers()) as workers:
        return tuned(Extractor(Encoder(folder, model.card), folder, workers), held_out)


def _card(
    blueprint: Blueprint,
    file: Path,
    settings: Settings,
    schema: Schema,
    trained_on: Sequence[Example],
    results: Sequence[tuple[Example, Facts]],
) -> str:
    rows = []
    counts = Counter(example.source for example in trained_on)
    for source in sorted({*counts, *(example.source for example, _ in results)}):
        figures = Figures.of([result for result in results if result[0].source == source])
        held, *scores = astuple(figures)
        rows.append((source, counts[source], held, scores))
    note = (
        f"`{SCHEMA}` lists their entity types and relations.\n"
        "The figures are for the held-out ones, at int8. The thresholds were chosen on the same."
    )
    columns = ("Entity F1", "Pair F1", "Triple F1", "Claim precision", "Claim recall")
    table = table_text(note, columns, rows)
    return card_text(blueprint, file, settings, table, " --general" if schema.general else "")
