"""Seeded generators of invented documents, each with its model-written templates beside it."""
