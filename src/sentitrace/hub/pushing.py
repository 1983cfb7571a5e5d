"""Uploads a model to the Hub."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled, RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id

from ..common.errors import InputError
from .exporting import export_model


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _is_unreachable(error: BaseException) -> bool:
    is_from_transport = type(error).__module__.startswith("http")
    return is_from_transport or isinstance(error, OfflineModeIsEnabled)


@dataclass
class Upload:
    """Where a model goes. Without `token`, the one that `hf auth login` or HF_TOKEN gave is used."""

    repo_id: str
    is_public: bool = False
    token: str | None = None

    def __post_init__(self) -> None:
        try:
            validate_repo_id(self.repo_id)
        except HFValidationError as error:
            raise InputError(str(error)) from error
        self.api = HfApi(token=self.token)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The client wraps its transport's errors in several kinds, or in none.
            causes = list(_causes(error))
            for cause in causes:
                if isinstance(cause, HfHubHTTPError):
                    raise self._refusal(cause) from error
            if any(map(_is_unreachable, causes)):
                raise ConnectionError(f"Cannot reach the Hub at {self.api.endpoint}: {causes[-1]}") from error
            raise

    def _refusal(self, answer: HfHubHTTPError) -> OSError:
        status = answer.response.status_code
        if status == 401:
            return PermissionError("The Hub refused the token. Run `hf auth login` with a current one.")
        if status == 403:
            return PermissionError(
                f"The token may not write to {self.repo_id}. It needs write access, for that user or organisation."
            )
        return OSError(f"The Hub answered {status} for {self.repo_id}: {answer.server_message or answer}")

    def check(self) -> None:
        """Refuse now what would fail, or expose a model, after a long export or training."""
        if not (self.token or get_token()):
            raise PermissionError("Pushing needs a Hub token with write access. Run `hf auth login`, or set HF_TOKEN.")
        with self._clear_errors():
            user = self.api.whoami()["name"]
            if "/" not in self.repo_id:
                self.repo_id = f"{user}/{self.repo_id}"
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
        audience = "public" if self.is_public else "private"
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "model")
            export_model(model, folder, revision, self.repo_id)
            paths = sorted(folder.iterdir())
            if dry_run:
                lines = [f"{path.stat().st_size:>15,}  {path.name}" for path in paths]
                return "\n".join([f"Would push these to the {audience} repository {self.repo_id}:", *lines])
            url = self._commit(paths)
        return f"Pushed {len(paths)} files to the {audience} repository {url}"

    def _commit(self, paths: list[Path]) -> str:
        """Upload the files, and return the repository's address."""
        operations = [CommitOperationAdd(path.name, path) for path in paths]
        with self._clear_errors():
            url = self.api.create_repo(self.repo_id, private=not self.is_public, exist_ok=True)
            self.api.create_commit(self.repo_id, operations, commit_message="Upload the model with sentitrace")
            if self.is_public and self.was_private:
                self.api.update_repo_settings(self.repo_id, private=False)
        return url
