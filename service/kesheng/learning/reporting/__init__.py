"""Training runs, predictions, groups and students' sheets as reports, in Chinese."""
