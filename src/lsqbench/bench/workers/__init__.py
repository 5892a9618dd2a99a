"""Worker processes: the program that they run, and the parent's end of them."""
