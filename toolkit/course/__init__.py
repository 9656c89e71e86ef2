"""Exercises, the class experiments, assignments and the command line."""
