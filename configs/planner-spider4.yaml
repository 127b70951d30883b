# The planner's value network for four suits.
variant: spider4
algorithm: planner
start_from: shipped:planner-spider2
steps: 5_000_000

planner:
  nodes: 400          # Smaller searches win too few games to learn from.
  games: 32
  memory: 200_000
  reuse: 4
  batch_size: 1024
  learning_rate: 5e-4
  td_lambda: 0.3
  win_weight: 0.4     # Most games are lost, so the progress says more than the result.

validation:
  deals: validation:500
  every: 5_000_000
