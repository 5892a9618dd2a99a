"""The timing study: its plan, the lesson's own code, and its findings."""
