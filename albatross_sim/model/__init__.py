"""A trained model: its classifiers, its file, and simulating with it."""
