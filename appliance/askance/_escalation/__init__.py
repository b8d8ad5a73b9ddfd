"""The local work around a written answer: whether one is needed, its evidence, and its citations."""
