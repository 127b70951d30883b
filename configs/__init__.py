"""The shipped training configs, one YAML file for each run."""
