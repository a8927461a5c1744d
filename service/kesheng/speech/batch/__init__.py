"""Transcribe many recordings into one folder, without doing any work twice."""
