"""Saved runs and what follows from them: rows, files, statistics, verdicts and scaling models."""
