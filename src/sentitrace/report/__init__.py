"""The one-file HTML report. Its parts take one row at a time, and keep a bounded amount."""
