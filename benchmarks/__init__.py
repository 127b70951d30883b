"""Measurements and tuning scripts. Run each as `python -m benchmarks.NAME`."""
