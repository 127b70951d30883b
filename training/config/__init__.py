"""What a training run is, and how it is read from YAML."""
