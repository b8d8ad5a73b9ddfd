"""How fast this machine indexes and answers."""
