"""What an agent is shown of a game."""
