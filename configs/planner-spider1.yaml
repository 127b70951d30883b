# The planner's value network for one suit.
variant: spider1
algorithm: planner
start_from: shipped:planner-spider2
steps: 2_000_000

planner:
  nodes: 100
  learning_rate: 5e-4
  win_weight: 0.7     # Most games are won, so the result says more than the progress.

validation:
  deals: validation:1000
  every: 2_000_000
