"""Download, import and keep models that others trained, whatever they are for."""
