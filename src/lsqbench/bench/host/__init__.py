"""This machine: what it is, and how much of it is free."""
