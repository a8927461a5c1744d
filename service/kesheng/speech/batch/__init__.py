"""Many recordings into one folder of transcripts, without doing any work twice."""
