"""Fitting one model with a chosen backend: the last step after choosing it."""
