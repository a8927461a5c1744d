"""Offer the published weighted naive Bayes study's steps as options, and run its comparisons."""
