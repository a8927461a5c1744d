"""What a student reported, from its arrival to its closure: who may read it, and who is alerted."""
