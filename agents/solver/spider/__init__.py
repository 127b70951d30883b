"""The search that only Spider has."""
