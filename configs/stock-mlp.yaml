# A baseline: Stable-Baselines3's own MlpPolicy. Choose the game with --set variant=NAME.
variant: spider1
steps: 500_000

env:
  observation: flat

policy:
  name: mlp
  actor: [64, 64]
  critic: [64, 64]

ppo:
  envs: 256
  batch_size: 512
  epochs: 2

validation:
  deals: validation:50
