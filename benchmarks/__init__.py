"""Timings, as ratios in one run. No test asserts a time."""
