"""Whether a question has several readings with different answers, and what tells them apart."""
