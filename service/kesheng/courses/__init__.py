"""Academic terms and their courses, entered by teachers or imported from a timetable."""
