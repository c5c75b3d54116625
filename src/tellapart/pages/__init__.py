"""Records to sentences and HTML."""
