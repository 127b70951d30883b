"""Summaries as people read them: tables and an HTML page."""
