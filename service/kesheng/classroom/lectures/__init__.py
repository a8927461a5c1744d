"""What a transcript tells about a lecture."""
