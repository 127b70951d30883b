# The shipped PPO agent for four suits: it imitates the planner, and then PPO goes on.
variant: spider4
start_from: shipped:spider4   # Or a run folder, such as runs/spider4.
steps: 16_000_000
minutes: 90

imitation:
  share: 0.125

ppo:
  envs: 512
  batch_size: 2048
  learning_rate: 1e-3
  gamma: 0.999
  entropy: 0.003
  final_entropy: 0.001

validation:
  deals: validation
  every: 4_000_000
