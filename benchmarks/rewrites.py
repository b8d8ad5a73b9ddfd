#!/usr/bin/env python3
"""Compares askance's stand-alone questions with a data set's, by the words that each adds."""

import argparse
import json
import statistics
from collections import Counter
from pathlib import Path

from bench import rows_of

from askance._dialogue.intent import intent_of, topic_after
from askance._dialogue.rewrite import unknown_fit
from askance._dialogue.threads import checked_history, threads_of
from askance._text.terms import stems, words


def word_f1(ours: str, theirs: str) -> float:
    one, other = Counter(words(ours)), Counter(words(theirs))
    return 2 * (one & other).total() / (one.total() + other.total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, help="gzipped JSON Lines of question, history and rewrite")
    triples = []
    for row in rows_of(parser.parse_args().questions):
        *earlier, thread = threads_of(checked_history(row.get("history", [])), row["question"])
        if earlier:
            ours = intent_of(thread, topic_after(earlier), unknown_fit).question
            triples.append((row["question"], ours, row["rewrite"]))
    added = [(stems(ours) - stems(asked), stems(theirs) - stems(asked)) for asked, ours, theirs in triples]
    right = sum(len(ours & theirs) for ours, theirs in added)
    figures = {
        "word_f1_as_asked": statistics.fmean(word_f1(asked, theirs) for asked, _, theirs in triples),
        "word_f1": statistics.fmean(word_f1(ours, theirs) for _, ours, theirs in triples),
        "added_precision": right / sum(len(ours) for ours, _ in added),
        "added_recall": right / sum(len(theirs) for _, theirs in added),
        "left_alone": statistics.fmean(not ours for ours, theirs in added if not theirs),
    }
    print(json.dumps({"n": len(triples), **{name: round(value, 3) for name, value in figures.items()}}))


if __name__ == "__main__":
    main()
