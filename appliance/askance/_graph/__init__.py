"""The graph as people look at it: one entity, a path between two, or all of it in a file."""
