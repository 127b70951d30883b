# The shipped planner for two suits: refined-spider2, trained on with restarts from hard positions.
# Its steps were split over three runs, so this gives like weights and not the same.
variant: spider2
algorithm: self-play
start_from: shipped:refined-spider2
steps: 252_000_000

self_play:
  nodes: 50
  final_nodes: 120
  games: 384
  memory: 400_000
  reuse: 1.2
  batch_size: 128
  learning_rate: 7e-5
  final_learning_rate: 5e-6
  averaging: 0.03
  final_averaging: 0.006
  td_lambda: 0.4
  win_weight: 0.95
  sampled_deals: 1
  luck_samples: 10
  sure_value: 0.98
  restarts: 0.4

validation:
  deals: validation:500
  every: 252_000_000
