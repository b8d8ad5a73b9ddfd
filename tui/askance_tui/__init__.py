"""How askance looks in a terminal. It draws the public API's values and decides nothing."""
