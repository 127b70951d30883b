# The plain policy for four suits, from nothing. It reads the observation and the mask, and nothing else.
variant: spider4
steps: 100_000_000

policy:
  name: plain
  actor: [32, 16]
  critic: [64]
  kwargs: {card_width: 16, pile_width: 32}

ppo:
  envs: 1024
  rollout_steps: 16
  learning_rate: 5e-3
  gamma: 0.99
  entropy: 0.01
  final_entropy: 0.001

validation:
  deals: validation:200
  every: 100_000_000
