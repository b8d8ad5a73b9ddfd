"""A question among earlier turns: what it refers to, what to ask back, and what a reply means."""
