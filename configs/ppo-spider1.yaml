# The shipped PPO agent for one suit.
variant: spider1
start_from: shipped:ppo-spider2   # Or a run folder, such as runs/ppo-spider2.
steps: 10_000_000

policy:
  name: card-scorer
  actor: [96, 32]
  critic: [64, 32]
  kwargs: {refined: true}

env:
  patience: 50

ppo:
  envs: 1024
  batch_size: 2048
  learning_rate: 3e-4
  gamma: 0.9999
  entropy: 0.003
  final_entropy: 0.001
  luck_weight: 8.5
  sure_value: 0.98
  retries: 15

validation:
  deals: validation:300
  every: 10_000_000
