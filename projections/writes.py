"""The two things that a background pass may write. Each names what it replaces, so it can be checked and undone."""

from projections.events import Value


class SkillWrite(Value):
    """Of one skill in an agent's learned library. A digest is a package's; None is "no such learned skill"."""

    name: str
    before: str | None
    after: str | None

    def inverse(self) -> "SkillWrite":
        return self.model_copy(update={"before": self.after, "after": self.before})

    def packages(self) -> list[str]:
        return [digest for digest in (self.before, self.after) if digest]


class FileWrite(Value):
    """Of one of an agent's own files. A digest is a blob's; None is "no such file"."""

    path: str
    before: str | None
    after: str | None

    def inverse(self) -> "FileWrite":
        return self.model_copy(update={"before": self.after, "after": self.before})

    def blobs(self) -> list[str]:
        return [digest for digest in (self.before, self.after) if digest]
