"""Numerical building blocks that backends share."""
