"""Worker processes, and the timing of one solver in one of them."""
