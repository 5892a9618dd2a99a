"""Other libraries: the everyday ones as their users call them, the rivals in their fastest documented way."""
