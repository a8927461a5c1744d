"""A lesson from opening to closing: joining, intake, receipts, the release rule and snapshots.

Whoever changes a comment first locks its lesson. docs/architecture.md follows one comment through.
"""
