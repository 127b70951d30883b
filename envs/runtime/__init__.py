"""The compiled batch of games behind every env."""
