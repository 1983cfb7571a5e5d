"""Themes, and what shows them: the one-file report and `Analyzer.table`."""
