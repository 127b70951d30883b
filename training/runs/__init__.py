"""Runs: training from a config into a folder, and what is made from that folder."""
