"""A local edit of a synced folder, and sending it as a proposal."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from app.delivery.library import Api, Data
from app.delivery.lock import Locked
from app.delivery.target import NOT_A_FILE, Files, Target
from app.errors import InvalidInput
from app.packages.findings import quoted
from app.packages.text import text_or_none
from app.requests import digest_of_json

_PROPOSE = "mutation($input: ProposeInput!) { propose(input: $input) { id } }"


@dataclass(frozen=True)
class Offer:
    """What a proposal says besides its edits."""

    reason: str | None = None
    runs: Sequence[str] = ()


def digest_of_files(files: Files) -> str:
    return "sha256:" + digest_of_json([asdict(files[path]) for path in sorted(files)])


def changed_paths(present: Files, written: Sequence[Locked], *, interrupted: bool) -> list[str]:
    """The paths that are not as sync left them. After a crash, a file may be of any `written` version, or missing."""
    versions = [locked.entries() for locked in written]
    paths = {*present} if interrupted or not present else {*present, *(path for files in versions for path in files)}
    return sorted(path for path in paths if all(files.get(path) != present.get(path) for files in versions))


def is_applied(api: Api, proposal: str) -> bool:
    found = api.send("query($id: ID!) { proposal(id: $id) { state } }", id=proposal)["proposal"]
    return bool(found and found["state"] == "APPLIED")


def propose_edit(api: Api, target: Target, base: Locked, present: Files, offer: Offer) -> str:
    """Returns the proposal's id."""
    before = base.entries()
    paths = changed_paths(present, [base], interrupted=False)
    request = {
        "skillId": base.id,
        "baseVersion": base.version,
        "problem": offer.reason or f"A synced copy of {base.id} {base.version} was edited in place.",
        "expectedEffect": "Every agent gets the edit that was made to this copy.",
        "edits": [_edit(target, base.id, path, before, present) for path in paths],
        "executionIds": list(offer.runs),
    }
    try:
        # The key covers a crash between this answer and the lock file's note of it.
        return str(api.send(_PROPOSE, input=request | {"idempotencyKey": digest_of_json(request)})["propose"]["id"])
    except InvalidInput as refusal:
        if "`executionIds`" not in refusal.message:
            raise
        needed = refusal.message.partition(" in `executionIds`")[0]
        raise InvalidInput(f"{needed}. Name each with --run, or send it with a person's token.") from None


def _edit(target: Target, folder: str, path: str, before: Files, present: Files) -> Data:
    if path not in present:
        return {"path": path, "delete": True}
    file = present[path]
    same_mode = file.executable == (path in before and before[path].executable)
    content = target.read(folder, path) if same_mode and file.digest != NOT_A_FILE else None
    if content is None or (text := text_or_none(content)) is None:
        raise InvalidInput(
            f"A proposal carries text only, and {quoted(path)} is binary, a link, or has a new executable bit. "
            "Undo that change, or publish the folder with `skill import`."
        )
    try:
        return {"path": path, "content": content.decode()}  # With its byte order mark, if it has one.
    except UnicodeDecodeError:
        return {"path": path, "content": text}
