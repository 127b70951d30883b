# One-suit Spider in about a minute. Every key is explained in docs/training.md.
variant: spider1
steps: 1_000_000
minutes: 3            # A cap for slow machines; the schedules follow the steps.

policy:
  actor: [16, 16]     # A small scorer is enough for one suit, and much faster.
  critic: [64, 32]

ppo:
  envs: 512
  rollout_steps: 32
  batch_size: 1024
  learning_rate: 5e-3

validation:
  deals: validation:200
  every: 250_000
