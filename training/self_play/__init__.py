"""Training the planner's value on its own games."""
