"""Word effects by deletion: measured exactly, or fitted into a model."""
