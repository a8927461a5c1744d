"""Any source to 16 kHz mono blocks, and those to speech segments."""
