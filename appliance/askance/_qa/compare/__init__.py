"""A question that compares two things."""
