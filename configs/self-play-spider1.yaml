# The planner's network for one suit.
variant: spider1
algorithm: self-play
start_from: shipped:self-play-spider2
steps: 3_000_000
threads: 2

self_play:
  final_nodes: 150
  learning_rate: 8e-5
  final_averaging: 0.02
  win_weight: 0.9

validation:
  deals: validation:500
  every: 3_000_000
