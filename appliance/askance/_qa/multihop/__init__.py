"""Answers that take two passages: the walk over the graph, and two ways to read along it."""
