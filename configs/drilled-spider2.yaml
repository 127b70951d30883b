# The shipped planner for two suits: refined-spider2, trained on with restarts from hard positions.
# Its run was shortened on the way, so this gives like weights and not the same.
variant: spider2
algorithm: self-play
start_from: shipped:refined-spider2
steps: 32_000_000

self_play:
  nodes: 50
  final_nodes: 100
  games: 192
  memory: 200_000
  batch_size: 128
  learning_rate: 8e-5
  final_learning_rate: 6e-6
  averaging: 0.05
  final_averaging: 0.008
  td_lambda: 0.4
  win_weight: 0.95
  sampled_deals: 1
  luck_samples: 10
  sure_value: 0.98
  restarts: 0.35

validation:
  deals: validation:500
  every: 100_000_000
