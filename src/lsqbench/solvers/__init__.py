"""The backends, one to a file. Nothing here knows of timing."""
