# The shipped PPO agent for one suit: it imitates the planner, and then PPO goes on.
variant: spider1
steps: 20_000_000

policy:
  name: card-scorer
  actor: [96, 32]
  critic: [64, 32]

env:
  patience: 40

imitation:
  share: 0.04
  nodes: 100
  move_cost: 0.012
  learning_rate: 2.5e-3

ppo:
  envs: 1024
  batch_size: 2048
  learning_rate: 7e-4
  gamma: 0.9999
  entropy: 0.012
  final_entropy: 0.002

validation:
  deals: validation:1000
  every: 5_000_000
