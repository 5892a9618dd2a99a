"""Two versions of the code as two environments, and the checks that they really differ."""
