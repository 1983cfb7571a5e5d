"""The runs behind the published figures. Run one from the checkout, as `python -m benchmarks.FOLDER.NAME`."""
