# The planner's value network for one suit.
variant: spider1
algorithm: planner
start_from: shipped:planner-spider2
steps: 24_000_000

planner:
  nodes: 100
  games: 128
  memory: 500_000
  reuse: 4
  batch_size: 2048
  learning_rate: 7e-4
  td_lambda: 0.3
  win_weight: 1.0     # Most games are won, so the result says more than the progress.

validation:
  deals: validation
  every: 24_000_000
