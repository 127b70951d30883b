"""Maria, Streets and Forty Thieves."""
