# The planner's network for Forty Thieves.
variant: forty-thieves
algorithm: self-play
start_from: shipped:self-play-maria
steps: 6_000_000
threads: 2

self_play:
  nodes: 150
  memory: 30_000
  reuse: 1.0
  learning_rate: 1e-4
  final_averaging: 0.03
  td_lambda: 0.4

validation:
  deals: validation:500
  every: 6_000_000
