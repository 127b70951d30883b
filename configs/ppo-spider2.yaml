# The shipped PPO agent for two suits.
# It took several runs, each from the last, so this gives like weights and not the same.
variant: spider2
start_from: shipped:ppo-spider4   # Or a run folder, such as runs/ppo-spider4.
steps: 67_000_000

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
  learning_rate: 7e-4
  gamma: 0.9999
  entropy: 0.005
  final_entropy: 0.001
  luck_weight: 8.5
  sure_value: 0.95
  retries: 3

validation:
  deals: validation:300
  every: 67_000_000
