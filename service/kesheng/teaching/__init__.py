"""What staff read: the reports on a lesson, a course and a term."""
