"""Learning a model from a survey."""
