"""Measuring: problems, sweeps, worker processes, timing and scoring."""
