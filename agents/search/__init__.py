"""The search that the planner and the solver share. Its callers value the positions."""
