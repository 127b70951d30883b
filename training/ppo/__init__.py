"""Training a policy by PPO."""
