"""Turn speech segments into text, with the engines, their models and transcripts."""
