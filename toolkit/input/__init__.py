"""From people's files to checked tables."""
