"""Tiny BERT checkpoints with seeded random weights, for the forge to export."""

import random
import string

import torch
import transformers

CLASSES = {
    "embed": transformers.BertModel,
    "rerank": transformers.BertForSequenceClassification,
    "read": transformers.BertForQuestionAnswering,
    "entail": transformers.BertForSequenceClassification,
}


def size_examples(count):
    """Claims such as "Ab = 42, if no", of which half have the condition."""
    rng = random.Random(0)
    for _ in range(count):
        name, word = rng.sample([a + b for a in "abcdnos" for b in "abcdnos"], 2)
        text = f"{name.title()} = {rng.randint(10, 99)}" + rng.choice(["", f", if {word}"])
        claim = {"head": [0, 2], "type": "thing", "relation": "size", "tail": [5, 7]}
        yield {"text": text, "claims": [claim | ({"condition": [9, 14]} if "," in text else {})]}


def ownership_examples(count):
    """Only capitals tell a name from other words, and only the word between says who owns whom."""
    rng = random.Random(0)
    for _ in range(count):
        words = rng.sample([a + b for a in "abcdnos" for b in "abcdnos"], 4)
        first, second, verb = words[0].title(), words[1].title(), rng.choice(["owns", "of", "visited"])
        triples = {"owns": [[first, "owns", second]], "of": [[second, "owns", first]], "visited": []}
        yield {
            "text": f"{words[2]} {first} {verb} {second} {words[3]}",
            "entities": [{"text": name, "type": "firm"} for name in (first, second)],
            "triples": triples[verb],
        }


def save_tiny_model(role, folder, layers=1):
    letters = [*string.ascii_lowercase, *string.digits]
    vocabulary = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *letters,
        *(f"##{c}" for c in letters),
        *".,?-",
    ]
    folder.mkdir(parents=True)
    (folder / "vocab.txt").write_text("\n".join(vocabulary) + "\n")
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=16,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=128,
        num_labels=2 if role == "read" else 1,
    )
    if role == "entail":
        config.id2label = dict(enumerate(["contradiction", "entailment", "neutral"]))
    torch.manual_seed(0)
    model = CLASSES[role](config)
    for name, parameter in model.named_parameters():
        # Strong attention values make the first token's state, and so a reranker's score, follow the text.
        parameter.data += (1.0 if "value.weight" in name else 0.15) * torch.randn_like(parameter)
    model.save_pretrained(folder)
    return folder
