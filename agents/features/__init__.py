"""Named facts about the visible position, which the learned agents read."""
