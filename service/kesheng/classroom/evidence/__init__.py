"""Evidence that staff upload: questionnaires, and records of how students learn."""
