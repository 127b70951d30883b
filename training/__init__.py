"""Training runs, and the evaluation of agents."""
