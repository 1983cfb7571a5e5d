"""From a table of texts to a scored table: `sentitrace predict`."""
