# The planner's network for four suits, from nothing.
variant: spider4
algorithm: self-play
steps: 48_000_000
threads: 2

self_play:
  final_nodes: 200
  learning_rate: 1.5e-4
  sampled_deals: 1

validation:
  deals: validation:500
  every: 48_000_000
