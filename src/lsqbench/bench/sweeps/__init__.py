"""What to measure: settings, sweeps, their cases, and estimates of the cost."""
