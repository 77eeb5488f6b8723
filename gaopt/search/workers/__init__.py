"""Running jobs in threads, in processes or on a cluster, and returning their outcomes in order."""
