"""Read what a comment says, and work out what a class's comments add up to."""
