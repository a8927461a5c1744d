"""Use cases: lessons, comments, the release rule, jobs and access."""
