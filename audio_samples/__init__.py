"""Synthetic classroom clips, installed as kesheng.samples."""
