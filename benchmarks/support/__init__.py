"""The data, instances and peers that the benchmarks share."""
