"""How the bundled opinion model is made from the labelled texts in models/."""
