"""All that a search knows about a family of games, one module for each family."""
