# The shipped PPO agent for one suit.
variant: spider1
start_from: shipped:ppo-spider2   # Or a run folder, such as runs/ppo-spider2.
steps: 8_000_000

policy:
  name: card-scorer
  actor: [96, 32]
  critic: [64, 32]

env:
  patience: 40

ppo:
  envs: 1024
  batch_size: 2048
  learning_rate: 5e-4
  gamma: 0.9995
  entropy: 0.012
  final_entropy: 0.002

validation:
  deals: validation:500
  every: 8_000_000
