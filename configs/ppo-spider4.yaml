# The shipped PPO agent for four suits: it imitates the planner, and then PPO goes on.
variant: spider4
steps: 150_000

policy:
  name: card-scorer
  actor: [96, 32]
  critic: [64, 32]

env:
  patience: 40

imitation:
  share: 0.5
  nodes: 60
  move_cost: 0.012
  learning_rate: 2.5e-3

ppo:
  envs: 1024
  rollout_steps: 32
  batch_size: 1024
  learning_rate: 4e-4
  gamma: 0.998
  entropy: 0.005
  final_entropy: 0.001

validation:
  deals: validation:50
  every: 3_000_000
