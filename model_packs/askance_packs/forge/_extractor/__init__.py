"""Trains the `extract` role."""
