"""What every subject shares: errors, argument checks, kernels, threads and results."""
