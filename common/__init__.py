"""What every layer shares. This code travels inside every checkpoint, and needs only Python itself."""
