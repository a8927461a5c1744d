"""What comments and lectures share on the way to text: stored audio, turns and vocabulary."""
