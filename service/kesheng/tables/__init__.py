"""CSV and Excel files as people save them."""
