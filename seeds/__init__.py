"""Named lists of deal numbers."""
