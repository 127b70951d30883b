"""What the solver and the planner both use."""
