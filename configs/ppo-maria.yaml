# The shipped PPO agent for Maria: it imitates the planner, and then PPO goes on.
# It took two runs, of 36 and 24 million steps, so this gives like weights and not the same.
variant: maria
steps: 60_000_000

policy:
  name: card-scorer
  actor: [96, 32]
  critic: [64, 32]

env:
  patience: 50

imitation:
  share: 0.02
  nodes: 100
  move_cost: 0.004
  learning_rate: 2.5e-3

ppo:
  envs: 1024
  batch_size: 2048
  learning_rate: 1e-3
  gamma: 0.999
  entropy: 0.025
  final_entropy: 0.002

validation:
  deals: validation:500
  every: 60_000_000
