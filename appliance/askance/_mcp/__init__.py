"""`askance mcp`: tools for another model, over standard input and output."""
