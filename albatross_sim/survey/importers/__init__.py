"""Other people's files as surveys and regions."""
