"""The plain network: ordinary torch, which reads a "board" observation and a mask, and no more."""

from solitaire_gym.agents.plain.network import PlainValue

__all__ = ["PlainValue"]
