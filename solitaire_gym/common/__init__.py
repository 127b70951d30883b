"""Errors, files, progress and workers. Nothing here knows a card."""
