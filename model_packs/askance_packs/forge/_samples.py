"""The texts that a model is run on while it is exported."""

# Short, since they run at every load; relevant and not, so that a reranker's scores spread.
PROBE_PAIRS = (
    ("When was the bridge opened?", "The bridge over the estuary opened in 1966, after five years of work."),
    ("What does fault F-12 mean?", "Fault F-12 means that the coolant is above 95 °C."),
    ("Who signs the contract?", "Knead the dough, cover it and let it rise overnight."),
)
# A verifier's scores spread only if it is shown a near miss.
NEAR_MISS = ("When did the bank sue the builder?", "The builder sued the bank in 2004.")
# And an entailment model's only if it is shown a sentence that follows.
ENTAILED = ("The builder sued the bank in 2004.", "The bank was taken to court.")
# Outlier channels belong to the model more than to the text, so a few texts find them.
OUTLIER_PAIRS = (
    (
        "How long must the records be kept?",
        "Section 4.2: the supplier shall keep all records for seven years, "
        "unless the buyer agrees otherwise.",
    ),
    (
        "who first reached the summit",
        "After two failed attempts (in 1921 and 1924), a Swiss party reached the summit. "
        "It took them 19 days!",
    ),
    ("Why do leaves look green?", "Chlorophyll absorbs red and blue light; most green light is reflected."),
    ("What does the valve cost?", "Part: V-310; Colour: black; Weight: 0.4 kg"),
)
