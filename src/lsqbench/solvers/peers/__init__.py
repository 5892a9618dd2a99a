"""Other libraries, called as their own users call them, with default settings."""
