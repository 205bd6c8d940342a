"""Speed and memory, measured. Run ``python -m benchmarks`` from the repository root."""
