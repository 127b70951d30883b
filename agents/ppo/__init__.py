"""The move-scoring PPO policy, and the agent that plays trained weights."""
