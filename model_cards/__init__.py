"""The shipped models' cards, which `recipes/cards.py` writes."""
