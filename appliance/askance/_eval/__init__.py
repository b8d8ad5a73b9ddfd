"""Measures the gate on labelled questions, and fits it to them."""
