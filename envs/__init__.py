"""Gymnasium environments on top of the engine."""
