"""Analyses that assume neither paper's model."""
