"""A beam search that sees every card."""
