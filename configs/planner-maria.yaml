# The value network for Maria. The planner and the solver both use it.
variant: maria
algorithm: planner
steps: 5_000_000

planner:
  nodes: 60           # Few moves lie between two turns of the stock, so small searches will do.

validation:
  deals: validation:1000
  every: 2_500_000
