"""From a text to its facts: the extractor, and the heuristics around it."""
