"""Members of staff: their roles, sign-in and tokens, the tasks they start, and the audit log."""
