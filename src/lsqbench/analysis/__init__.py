"""What follows from measurements, as pure functions: summaries, rankings, scaling models and verdicts."""
