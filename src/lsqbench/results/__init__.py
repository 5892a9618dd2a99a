"""Saved runs: reading, writing, migrations, and the formats of other tools."""
