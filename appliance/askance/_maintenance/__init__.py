"""Looking after a library: checking and mending it, and carrying it to another machine."""
