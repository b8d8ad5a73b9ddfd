"""One module for each stage of a question. `pipeline` has their order, and `state` what they share."""
