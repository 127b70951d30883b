# A second round for four suits: more imitation, of a larger search, and then PPO again.
variant: spider4
start_from: shipped:ppo-spider4   # Or a run folder, such as runs/ppo-spider4.
steps: 22_000_000

policy:
  name: card-scorer
  actor: [96, 32]
  critic: [64, 32]

env:
  patience: 70

imitation:
  share: 0.12
  nodes: 100
  move_cost: 0.012
  learning_rate: 1.5e-3

ppo:
  envs: 1024
  batch_size: 4096
  learning_rate: 8e-4
  gamma: 0.999
  gae_lambda: 0.85
  value_weight: 0.25
  entropy: 0.012
  final_entropy: 0.002

validation:
  deals: validation:500
  every: 22_000_000
