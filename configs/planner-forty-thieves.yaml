# The value network for Forty Thieves. The planner and the solver both use it.
variant: forty-thieves
algorithm: planner
start_from: shipped:planner-maria
steps: 1_500_000

planner:
  nodes: 60
  learning_rate: 5e-4

validation:
  deals: validation:500
  every: 1_500_000
