"""From a table of texts to a scored table: `sentitrace predict`. From that to a page: `sentitrace report`."""
