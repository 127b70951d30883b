"""Cards, deals, rules and positions: the only place that knows the rules."""
