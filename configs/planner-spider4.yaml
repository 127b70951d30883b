# The planner's value network for four suits: that for two suits, lightly adjusted.
variant: spider4
algorithm: planner
start_from: shipped:planner-spider2
steps: 250_000

planner:
  nodes: 1000         # Smaller searches win too few games to learn from.
  learning_rate: 4e-5 # With wins this rare, longer and faster learning makes it play worse.

validation:
  deals: validation:500
  every: 250_000
