"""What a comment says, and what a class's comments add up to."""
