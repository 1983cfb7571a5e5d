"""The heads that are fitted on a frozen model."""
