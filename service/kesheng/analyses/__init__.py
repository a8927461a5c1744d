"""Files that staff upload for analysis: questionnaires, and records of how students learn."""
