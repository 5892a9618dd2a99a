"""What follows from measurements, as pure functions: summaries, standings, scaling models and verdicts."""
