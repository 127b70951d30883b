"""What the planner knows about Spider."""
