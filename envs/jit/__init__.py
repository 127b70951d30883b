"""All that leans on Numba's insides."""
