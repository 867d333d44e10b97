"""One module a facet. Each describes a decision, applies an answer, and reads the answer from a diary."""
