"""The search that plays planner weights of format version 1."""
