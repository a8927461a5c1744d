"""The opinion model that a school has in use: where it is kept, and its training from marks."""
