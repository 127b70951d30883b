"""Training agents from configs."""
