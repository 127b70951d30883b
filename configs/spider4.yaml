# PPO alone, for four suits.
variant: spider4
start_from: shipped:spider2   # Or a run folder, such as runs/spider2.
steps: 16_000_000
minutes: 60

ppo:
  envs: 512
  batch_size: 2048
  learning_rate: 1.5e-3
  gamma: 0.999
  entropy: 0.008
  final_entropy: 0.001

validation:
  deals: validation
  every: 8_000_000
