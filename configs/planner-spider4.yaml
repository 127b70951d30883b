# The planner's value network for four suits.
variant: spider4
algorithm: planner
start_from: shipped:planner-spider2
steps: 2_500_000

planner:
  nodes: 500          # Smaller searches win too few games to learn from.
  learning_rate: 5e-4
  win_weight: 0.5

validation:
  deals: validation:500
  every: 2_500_000
