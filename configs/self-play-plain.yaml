# The plain network as the planner's value, for two suits, from nothing. It runs on a GPU as it is.
variant: spider2
algorithm: self-play
minutes: 60

self_play:
  network: plain
  nodes: 20
  final_nodes: 40
  games: 128
  memory: 100_000
  reuse: 3
  batch_size: 256
  learning_rate: 2e-3
  final_learning_rate: 1e-4
  averaging: 0.7
  final_averaging: 0.1
  td_lambda: 0.3
  win_weight: 0.3
  final_win_weight: 0.8

validation:
  deals: validation:200
  every: 100_000_000
