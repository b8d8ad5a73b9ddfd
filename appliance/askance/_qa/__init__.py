"""One module for each stage of a question. `pipeline` shows their order."""
