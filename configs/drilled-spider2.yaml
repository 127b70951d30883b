# The shipped planner for two suits: refined-spider2, trained on with many restarts.
# Its large batches are for a GPU that learns while many threads play.
variant: spider2
algorithm: self-play
start_from: shipped:refined-spider2
steps: 120_000_000

self_play:
  nodes: 60
  final_nodes: 120
  games: 2048
  memory: 2_000_000
  reuse: 3.0
  batch_size: 2048
  learning_rate: 2.5e-4
  final_learning_rate: 1e-5
  averaging: 0.3
  final_averaging: 0.03
  td_lambda: 0.4
  win_weight: 0.95
  sampled_deals: 1
  luck_samples: 10
  sure_value: 0.99
  restarts: 0.35

validation:
  deals: validation:500
  every: 1_000_000_000
