"""Uploads a model to the Hub."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled, RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id

from ..common.errors import InputError
from .exporting import export_model


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


@dataclass
class Upload:
    """Where a model goes. Without `token`, the one that `hf auth login` or HF_TOKEN gave is used."""

    repo_id: str
    is_public: bool = False
    token: str | None = None

    def __post_init__(self) -> None:
        validate_repo_id(self.repo_id)
        self.api = HfApi(token=self.token)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The client wraps its transport's errors in several kinds, or in none.
            causes = list(_causes(error))
            answer = next((one for one in causes if isinstance(one, HfHubHTTPError)), None)
            status = answer and answer.response.status_code
            if status == 401:
                raise PermissionError("The Hub refused the token. Run `hf auth login` with a current one.") from error
            if status == 403:
                raise PermissionError(
                    f"The token may not write to {self.repo_id}. It needs write access, for that user or organisation."
                ) from error
            if answer is not None:
                raise OSError(
                    f"The Hub answered {status} for {self.repo_id}: {answer.server_message or answer}"
                ) from error
            if any(isinstance(one, OfflineModeIsEnabled) or type(one).__module__.startswith("http") for one in causes):
                raise ConnectionError(f"Cannot reach the Hub at {self.api.endpoint}: {causes[-1]}") from error
            raise

    def check(self) -> None:
        """Refuse now what would fail, or expose a model, after a long export or training."""
        if not (self.token or get_token()):
            raise PermissionError("Pushing needs a Hub token with write access. Run `hf auth login`, or set HF_TOKEN.")
        with self._clear_errors():
            user = self.api.whoami()["name"]
            self.repo_id = self.repo_id if "/" in self.repo_id else f"{user}/{self.repo_id}"
            try:
                self.was_private = self.api.model_info(self.repo_id).private
            except RepositoryNotFoundError:
                self.was_private = None
        if self.was_private is False and not self.is_public:
            raise InputError(
                f"{self.repo_id} is public, so this model would be too. To push all the same, give --public, or in "
                "training --hub_private_repo false."
            )

    def push(self, model: str, revision: str | None = None, *, dry_run: bool = False) -> str:
        """Export the model and upload it in one commit. Returns what to tell the user."""
        if not dry_run:
            self.check()
        with tempfile.TemporaryDirectory() as scratch:
            export_model(model, Path(scratch, "model"), revision, self.repo_id)
            paths, audience = sorted(Path(scratch, "model").iterdir()), "public" if self.is_public else "private"
            if dry_run:
                lines = (f"{path.stat().st_size:>15,}  {path.name}" for path in paths)
                return "\n".join([f"Would push these to the {audience} repository {self.repo_id}:", *lines])
            with self._clear_errors():
                url = self.api.create_repo(self.repo_id, private=not self.is_public, exist_ok=True)
                operations = [CommitOperationAdd(path.name, path) for path in paths]
                self.api.create_commit(self.repo_id, operations, commit_message="Upload the model with sentitrace")
                if self.is_public and self.was_private:
                    self.api.update_repo_settings(self.repo_id, private=False)
        return f"Pushed {len(paths)} files to the {audience} repository {url}"
