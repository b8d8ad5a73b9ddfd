"""The local work around a written answer: whether one is needed, what it needs, and whether it is borne out."""
