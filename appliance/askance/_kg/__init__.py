"""The knowledge graph: `extract` makes it from passages, and the rest shows, searches and exports it."""
