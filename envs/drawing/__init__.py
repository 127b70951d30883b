"""Showing a game: as text, as a picture, or in a window. Hidden cards stay hidden."""
