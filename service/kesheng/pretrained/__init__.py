"""Models that others trained: downloading, importing and keeping them, whatever they are for."""
