"""A proposal's edits, as whole files. Pure."""

from collections.abc import Iterable

from app.errors import InvalidInput
from app.packages.editing import FileEdit
from app.packages.findings import quoted
from app.packages.package import Package
from app.packages.text import text_or_none, with_unix_newlines
from app.requests import Input


class Edit(Input):
    path: str
    old_text: str | None = None
    new_text: str | None = None
    content: str | None = None
    delete: bool | None = None


def file_edits(package: Package, edits: Iterable[Edit]) -> list[FileEdit]:
    """Passages of one file are replaced in order, each in the text that the one before left."""
    whole: list[FileEdit] = []
    texts: dict[str, str] = {}
    for edit in edits:
        if edit.old_text is None and edit.new_text is None:
            whole.append(FileEdit(edit.path, edit.content, bool(edit.delete)))
        else:
            texts[edit.path] = _replaced(texts[edit.path] if edit.path in texts else _text(package, edit.path), edit)
    return [*whole, *(FileEdit(path, text) for path, text in texts.items())]


def _text(package: Package, path: str) -> str:
    text = text_or_none(package.files[path].content) if path in package.files else None
    if text is None:
        raise InvalidInput(f"The package has no text file {quoted(path)}. Check the path, or give the whole `content`.")
    return text


def _replaced(text: str, edit: Edit) -> str:
    path, old, new = quoted(edit.path), edit.old_text, edit.new_text
    if not old or new is None or edit.content is not None or edit.delete:
        raise InvalidInput(f"To replace a passage of {path}, give `oldText` and `newText`, and nothing else.")
    # Instructions are shown with Unix newlines, whatever the file has.
    if "\r\n" in text and text.count("\r\n") == text.count("\n"):
        old, new = (with_unix_newlines(part).replace("\n", "\r\n") for part in (old, new))
    start = text.find(old)
    if start < 0:
        raise InvalidInput(f"{path} does not hold {quoted(old)}. Copy `oldText` from the file exactly.")
    if text.find(old, start + 1) >= 0:
        raise InvalidInput(f"{path} holds {quoted(old)} more than once. Add the text around it to `oldText`.")
    return text.replace(old, new)
