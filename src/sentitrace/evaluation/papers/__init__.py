"""The papers' own experiments: TraceNet's attacks and SentiBERT's analyses."""
