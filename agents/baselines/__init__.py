"""Simple fair agents to compare others with."""
