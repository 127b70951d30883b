# The planner's value network for one suit.
variant: spider1
algorithm: planner
start_from: shipped:planner-spider2
steps: 4_000_000

planner:
  nodes: 100
  games: 32
  memory: 200_000
  reuse: 4
  batch_size: 1024
  learning_rate: 5e-4
  td_lambda: 0.3
  win_weight: 0.8     # Most games are won, so the result says more than the progress.

validation:
  deals: validation
  every: 4_000_000
