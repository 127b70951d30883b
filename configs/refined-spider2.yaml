# For two suits, and read by its card scorer: refined-spider4, trained on in this game.
variant: spider2
algorithm: self-play
start_from: shipped:refined-spider4
steps: 24_000_000

self_play:
  nodes: 40
  final_nodes: 80
  games: 96
  memory: 100_000
  learning_rate: 1e-4
  final_learning_rate: 7e-6
  averaging: 0.05
  final_averaging: 0.008
  td_lambda: 0.4
  win_weight: 0.95
  sampled_deals: 1
  luck_samples: 10
  sure_value: 0.98

validation:
  deals: validation:500
  every: 24_000_000
