# The shipped planner's network for four suits. It goes on to learn how rival leaves differ.
variant: spider4
algorithm: self-play
start_from: shipped:self-play-spider4
steps: 5_000_000

self_play:
  nodes: 150
  final_nodes: 150
  memory: 60_000
  reuse: 2
  learning_rate: 2e-5
  final_learning_rate: 6e-6
  averaging: 0.05
  final_averaging: 0.01
  win_weight: 0.95
  sampled_deals: 1
  rivals: 10

validation:
  deals: validation:300
  every: 7_000_000
