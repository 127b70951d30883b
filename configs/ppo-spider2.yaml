# The shipped PPO agent for two suits.
variant: spider2
start_from: shipped:ppo-spider4   # Or a run folder, such as runs/ppo-spider4.
steps: 14_000_000

policy:
  name: card-scorer
  actor: [96, 32]
  critic: [64, 32]

env:
  patience: 40

ppo:
  envs: 1024
  batch_size: 2048
  learning_rate: 7e-4
  gamma: 0.999
  entropy: 0.012
  final_entropy: 0.002

validation:
  deals: validation:500
  every: 14_000_000
