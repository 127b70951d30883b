# The planner's network for two suits.
variant: spider2
algorithm: self-play
start_from: shipped:self-play-spider4
steps: 8_000_000
threads: 2

self_play:
  final_nodes: 150
  learning_rate: 8e-5
  final_averaging: 0.02
  win_weight: 0.9
  sampled_deals: 1

validation:
  deals: validation:500
  every: 8_000_000
