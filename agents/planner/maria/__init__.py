"""What the planner knows about the Maria family."""
