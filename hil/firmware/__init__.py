"""The reference firmware: its C sources, and the header that gives them a model."""
