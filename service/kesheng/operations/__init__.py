"""For whoever keeps the service running: backups, metrics and a check of the installation."""
