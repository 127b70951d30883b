"""The searches that only the Maria family has."""
