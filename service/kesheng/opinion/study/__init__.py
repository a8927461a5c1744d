"""The published weighted naive Bayes study: its steps as options, and its comparisons."""
