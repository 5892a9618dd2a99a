"""The nouns that every other package shares. Nothing here measures, reads a file or draws."""
