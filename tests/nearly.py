import pytest


def nearly(value, tolerance=1e-5):
    """`pytest.approx` for nested lists and dictionaries."""
    if isinstance(value, dict):
        return {key: nearly(item, tolerance) for key, item in value.items()}
    if isinstance(value, list):
        return [nearly(item, tolerance) for item in value]
    return pytest.approx(value, abs=tolerance) if isinstance(value, float) else value
