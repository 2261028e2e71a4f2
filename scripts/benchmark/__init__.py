"""The benchmark behind scripts/bench."""


class BenchError(Exception):
    """Something did not go as the measure needs, so its figures would mean nothing."""
