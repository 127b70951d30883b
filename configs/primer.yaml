# The first step of the curriculum: primer (one suit) -> spider2 -> spider4 and spider1.
variant: spider1
steps: 3_000_000

ppo:
  envs: 256
  learning_rate: 2e-3
  gamma: 0.999        # A far horizon, so that tidying before a deal is worth its moves.
  entropy: 0.01
  final_entropy: 0.001

validation:
  deals: validation:1000
  every: 1_500_000
