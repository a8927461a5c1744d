"""Speech segments to text: the engines, their models and transcripts."""
