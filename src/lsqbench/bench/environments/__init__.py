"""Where solvers run: interpreters, and source trees out of git."""
