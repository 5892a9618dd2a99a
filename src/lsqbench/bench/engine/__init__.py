"""The one way to measure: contenders take turns at a case, in fresh processes."""
