# The shipped planner for Maria: self-play-maria, trained on with larger searches.
# Its run was lengthened halfway, so this gives like weights and not the same.
variant: maria
algorithm: self-play
start_from: shipped:self-play-maria
steps: 44_000_000

self_play:
  nodes: 200
  final_nodes: 500
  memory: 60_000
  reuse: 1.0
  learning_rate: 6e-5
  final_learning_rate: 7e-6
  averaging: 0.03
  td_lambda: 0.4
  win_weight: 0.95

validation:
  deals: validation:300
  every: 44_000_000
