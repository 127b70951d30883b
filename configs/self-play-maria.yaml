# The planner's network for Maria, from nothing.
variant: maria
algorithm: self-play
steps: 22_000_000
threads: 2

self_play:
  memory: 30_000
  reuse: 1.0
  final_learning_rate: 1.5e-5
  final_averaging: 0.02
  td_lambda: 0.4      # A game has a search for every card dealt, so news must travel far.
  win_weight: 0.5
  myopic_games: 2000

validation:
  deals: validation:500
  every: 22_000_000
