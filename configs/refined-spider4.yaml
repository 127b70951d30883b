# The shipped planner for four suits: self-play-spider4, trained on with less noise in its targets.
# Its run was lengthened on the way, so this gives like weights and not the same.
variant: spider4
algorithm: self-play
start_from: shipped:self-play-spider4
steps: 66_000_000

self_play:
  nodes: 80
  final_nodes: 200
  memory: 60_000
  learning_rate: 7e-5
  final_learning_rate: 7e-6
  averaging: 0.03
  td_lambda: 0.4
  win_weight: 0.95
  sampled_deals: 1
  luck_samples: 10

validation:
  deals: validation:300
  every: 66_000_000
