"""From text to `Explanation`, in NumPy. This code travels inside every checkpoint, and imports no torch."""
