"""The card scorer: a policy that reads the planner's features of the position after each move."""
