"""Confidence as the believed probability of being correct, after Van Marcke et al."""
