"""Players: random, greedy, PPO, the planner and the solver."""
