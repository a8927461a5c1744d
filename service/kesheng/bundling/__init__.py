"""Make the bundled opinion model from the labelled texts in models/."""
