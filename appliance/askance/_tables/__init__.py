"""Tables as data: typed cells, the plans that a question may stand for, and their ranker."""
