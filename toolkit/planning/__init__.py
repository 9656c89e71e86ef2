"""Simulate a study before running it."""
