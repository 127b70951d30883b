variant: spider2
steps: 1_500_000
policy:
  name: plain
  actor: [32, 16]
  critic: [64]
ppo:
  envs: 1024
  rollout_steps: 16
  batch_size: 1024
  learning_rate: 3e-3
  gamma: 0.98
  entropy: 0.01
validation:
  deals: validation:1000
  every: 100_000_000
