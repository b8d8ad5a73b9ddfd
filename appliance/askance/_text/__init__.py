"""Pure heuristics over text: sentences, search terms and identifiers."""
