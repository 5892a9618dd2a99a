"""One reader for each kind of file. formats.py tells which, and each gives a Table."""
