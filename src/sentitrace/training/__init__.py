"""The training program behind `run_glue_style.py` and `sentitrace train`."""
