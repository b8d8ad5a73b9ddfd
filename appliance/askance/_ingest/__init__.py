"""From paths to an indexed library: walk, chunk, index."""
