# The shipped PPO agent for Forty Thieves.
# The shipped weights began from the ppo-maria of 0.1.0, and so score no compound moves.
variant: forty-thieves
start_from: shipped:ppo-maria   # Or a run folder, such as runs/ppo-maria.
steps: 5_000_000

policy:
  name: card-scorer
  actor: [96, 32]
  critic: [64, 32]

env:
  patience: 40

ppo:
  envs: 1024
  batch_size: 2048
  learning_rate: 8e-4
  gamma: 0.999
  entropy: 0.02
  final_entropy: 0.002

validation:
  deals: validation:500
  every: 5_000_000
