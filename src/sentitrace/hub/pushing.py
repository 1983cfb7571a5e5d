"""Uploads a model to the Hub."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled, RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id

from ..common.errors import InputError
from .exporting import export_model
from .space import export_space
from .stale_files import our_model_files, our_space_files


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
    is_space: bool = False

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
            return self._may_not_write()
        return OSError(f"The Hub answered {status} for {self.repo_id}: {answer.server_message or answer}")

    def _may_not_write(self) -> PermissionError:
        return PermissionError(
            f"The token may not write to {self.repo_id}. It needs write access, for that user or organisation."
        )

    @property
    def _repo_type(self) -> str:
        return "space" if self.is_space else "model"

    def check(self) -> None:
        """Refuse now what would fail, or expose a model, after a long export or training. Nothing is written."""
        if not (self.token or get_token()):
            raise PermissionError("Pushing needs a Hub token with write access. Run `hf auth login`, or set HF_TOKEN.")
        with self._clear_errors():
            user = self.api.whoami()
            if "/" not in self.repo_id:
                self.repo_id = f"{user['name']}/{self.repo_id}"
            if user.get("auth", {}).get("accessToken", {}).get("role") == "read":
                raise self._may_not_write()
            try:
                is_private = self.api.repo_info(self.repo_id, repo_type=self._repo_type).private
            except RepositoryNotFoundError:
                return
            self.api.auth_check(self.repo_id, repo_type=self._repo_type, write=True)
        if not is_private and not self.is_public:
            raise InputError(
                f"{self.repo_id} is public, so this model would be too. To push all the same, give --public, or in "
                "training --hub_private_repo false."
            )
        if is_private and self.is_public:
            raise InputError(
                f"{self.repo_id} is private, and making it public would also open its history, with every model that "
                "was ever pushed to it. Push to a new name, or first open it yourself: "
                f"hf repos settings {self.repo_id} --repo-type {self._repo_type} --public"
            )

    def create(self) -> str:
        """Make the repository if it is new, which alone shows that a fine-grained token may. Returns its address."""
        with self._clear_errors():
            return self.api.create_repo(
                self.repo_id,
                private=not self.is_public,
                repo_type=self._repo_type,
                space_sdk="gradio" if self.is_space else None,
                exist_ok=True,
            )

    def push(self, model: str, revision: str | None = None, *, dry_run: bool = False, with_onnx: bool = False) -> str:
        """Export the model, or the demo with it, and upload that in one commit. Returns what to tell the user."""
        if not dry_run:
            self.check()
        audience = "public" if self.is_public else "private"
        place = f"the {audience} {'Space' if self.is_space else 'repository'}"
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "export")
            if self.is_space:
                export_space(model, folder, revision)
            else:
                export_model(model, folder, revision, self.repo_id, with_onnx=with_onnx)
            paths = sorted(path for path in folder.rglob("*") if path.is_file())
            files = {path.relative_to(folder).as_posix(): path for path in paths}
            if dry_run:
                lines = [f"{path.stat().st_size:>15,}  {name}" for name, path in files.items()]
                return "\n".join([f"Would push these to {place} {self.repo_id}:", *lines])
            url = self.create()
            removed = self._commit(files)
        summary = f"Pushed {len(files)} files to {place} {url}"
        return f"{summary}\nRemoved what an earlier push left: {', '.join(removed)}" if removed else summary

    def _commit(self, files: Mapping[str, Path]) -> list[str]:
        """Upload the files in place of those of any earlier push. Returns the names of the ones that are removed."""
        with self._clear_errors():
            present = self.api.list_repo_files(self.repo_id, repo_type=self._repo_type)
            ours = our_space_files(present) if self.is_space else our_model_files(self.api, self.repo_id, present)
            stale = sorted(ours - files.keys())
            operations: list[CommitOperation] = [CommitOperationAdd(name, path) for name, path in files.items()]
            operations += map(CommitOperationDelete, stale)
            self.api.create_commit(
                self.repo_id, operations, commit_message="Upload the model with sentitrace", repo_type=self._repo_type
            )
        return stale
