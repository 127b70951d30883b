# The shipped PPO agent for Maria, from scratch.
variant: maria
steps: 36_000_000
minutes: 60

ppo:
  envs: 1024
  batch_size: 2048
  learning_rate: 2.5e-3
  gamma: 0.998
  entropy: 0.012
  final_entropy: 0.001

validation:
  deals: validation
  every: 6_000_000
