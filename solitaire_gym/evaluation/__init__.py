"""Playing agents on fixed deals, and the statistics of the results."""
