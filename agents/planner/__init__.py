"""A fair search to the next hidden card, guided by a learned value."""
