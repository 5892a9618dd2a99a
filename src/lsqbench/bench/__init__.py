"""Measuring: what to run, where, by which engine, and on what schedule."""
