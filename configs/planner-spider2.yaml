# The planner's value network for two suits. Those for one and four suits start from it.
variant: spider2
algorithm: planner
steps: 7_000_000

planner:
  nodes: 250
  win_weight: 0.5

validation:
  deals: validation:500
  every: 3_500_000
