"""The numbers that solvers get, and the scoring of their answers."""
