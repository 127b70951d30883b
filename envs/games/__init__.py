"""A folder for each family of games: its rules, actions, reward and words."""
