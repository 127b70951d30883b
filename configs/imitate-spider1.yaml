# The shipped PPO agent for one suit: it imitates the planner, and then PPO goes on.
variant: spider1
start_from: shipped:spider1   # Or a run folder, such as runs/spider1.
steps: 8_000_000
minutes: 90

imitation:
  share: 0.2

ppo:
  envs: 512
  batch_size: 2048
  learning_rate: 7e-4
  gamma: 1.0
  gae_lambda: 0.95
  entropy: 0.003
  final_entropy: 0.001

validation:
  deals: validation
  every: 2_000_000
