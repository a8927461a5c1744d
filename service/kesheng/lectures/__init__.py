"""Lectures: their upload, progress, transcripts, and what a transcript tells."""
