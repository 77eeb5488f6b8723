"""Search strategies. They ask for candidates and are told their fits."""
