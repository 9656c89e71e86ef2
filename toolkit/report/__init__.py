"""A self-contained HTML report of someone's own data."""
