# PPO alone, for two suits.
variant: spider2
start_from: shipped:primer   # Or a run folder, such as runs/primer.
steps: 20_000_000
minutes: 60

ppo:
  envs: 512
  batch_size: 2048
  learning_rate: 2e-3
  gamma: 0.9995       # A far horizon, so that tidying before a deal is worth its moves.
  entropy: 0.008
  final_entropy: 0.001

validation:
  deals: validation:1000
  every: 4_000_000
