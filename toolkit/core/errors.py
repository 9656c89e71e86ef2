"""The one exception for bad input."""


class DataError(ValueError):
    """Input that cannot be analysed as it stands. The message gives the cause and the remedy."""
