"""Adjusting a trained model to targets."""
