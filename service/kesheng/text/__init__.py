"""Chinese text to clauses, words and features."""
