# One-suit Spider in a minute or two. Every key is explained in docs/training.md.
variant: spider1
steps: 1_000_000
minutes: 3            # A cap for slow machines; the schedules follow the steps.

policy:
  actor: [32, 16]     # A small scorer is enough for one suit, and twice as fast.
  critic: [64, 32]

ppo:
  envs: 256
  rollout_steps: 32
  batch_size: 512
  learning_rate: 3e-3

validation:
  deals: validation:200
  every: 250_000
