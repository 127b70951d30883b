"""Running a job over many items, in a pool of processes or on Ray."""
