"""Decides whether a Hub model must come from the cache alone.

Without a network, transformers tries for over 20 seconds to fetch each optional file that the cache lacks.
"""

import os

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url, try_to_load_from_cache


def is_cached_and_unreachable(name: str | os.PathLike[str], revision: str | None) -> bool:
    """The value for `local_files_only`: whether the model has been fetched before, and one request for it fails now."""
    try:
        is_cached = isinstance(try_to_load_from_cache(str(name), "config.json", revision=revision), str)
    except ValueError:
        # A folder's path is no Hub id.
        return False
    if not is_cached:
        return False
    try:
        url = hf_hub_url(str(name), "config.json", revision=revision)
        get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except Exception:
        # The Hub's client changes its HTTP library between versions, and their errors share no other base.
        return True
    return False
