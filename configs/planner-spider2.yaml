# The planner's value network for two suits. Those for one and four suits start from it.
variant: spider2
algorithm: planner
steps: 4_000_000

planner:
  nodes: 200

validation:
  deals: validation:500
  every: 2_000_000
