"""Turn any source of sound into 16 kHz mono blocks, and cut those into speech segments."""
