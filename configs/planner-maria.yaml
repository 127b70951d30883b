# The value network for Maria. The planner and the solver both use it.
variant: maria
algorithm: planner
steps: 4_000_000

planner:
  nodes: 60           # Few moves lie between two turns of the stock, so small searches will do.
  td_lambda: 0.5      # A game has 68 of them, and the result must reach the first.

validation:
  deals: validation:1000
  every: 2_000_000
