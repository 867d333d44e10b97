"""Discrete choice models for any table of choices: logit, nested logit and the neural hybrid."""
