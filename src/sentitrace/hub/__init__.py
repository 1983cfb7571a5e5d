"""Model cards, and the folders that `export` writes and `push` uploads."""
