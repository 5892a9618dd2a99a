"""A range of commits, compared two at a time as the gate compares its sides."""
