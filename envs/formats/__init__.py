"""Sets of deals, and records of games."""
