# PPO alone, for one suit. Two suits teach care that one suit alone rarely rewards.
variant: spider1
start_from: shipped:spider2   # Or a run folder, such as runs/spider2.
steps: 4_000_000
minutes: 60

ppo:
  envs: 512
  batch_size: 2048
  learning_rate: 7e-4
  gamma: 1.0          # Any win is as good as a quick one.
  gae_lambda: 0.95
  entropy: 0.004
  final_entropy: 0.001

validation:
  deals: validation
  every: 1_000_000
