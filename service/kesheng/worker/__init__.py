"""What runs beside the pages: the processes that take jobs, and the sweep."""
