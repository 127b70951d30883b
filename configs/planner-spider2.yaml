# The planner's value network for two suits. Those for one and four suits start from it.
variant: spider2
algorithm: planner
steps: 16_000_000

planner:
  nodes: 100
  games: 32
  memory: 200_000
  reuse: 4
  batch_size: 1024
  learning_rate: 1.5e-3
  td_lambda: 0.3      # A longer trace brings in more luck than knowledge.
  win_weight: 0.6

validation:
  deals: validation
  every: 16_000_000
