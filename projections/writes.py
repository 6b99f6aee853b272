"""The two things that a background pass may write. Each names what it replaces, so it can be checked and undone."""

from projections.events import Value


class ForkOrigin(Value):
    """What a fork was copied from, or last merged with. The two manifests are the per-file fingerprints."""

    version: str
    # The original's package.
    source: str
    # Its pristine copy, with internal paths rewritten: the base of the next merge.
    base: str


class OpenConflict(Value):
    """A file that a merge left as the fork had it."""

    path: str
    cause: str
    message: str
    # The package that both sides of this file started from.
    base: str


class Standing(Value):
    """All that is known of a learned skill beside its bytes."""

    by_person: bool = False
    origin: ForkOrigin | None = None
    # For a fork: the package that the guard compares it with, and what the guard found. Any breach is a quarantine.
    baseline: str | None = None
    breaches: tuple[str, ...] = ()
    # In quarantine: the last package that passed, if any did, and whether a person wrote that one.
    sound: str | None = None
    sound_by_person: bool = False
    conflicts: tuple[OpenConflict, ...] = ()

    def packages(self) -> list[str]:
        origin = (self.origin.source, self.origin.base) if self.origin else ()
        named = (*origin, self.baseline, self.sound, *(conflict.base for conflict in self.conflicts))
        return [digest for digest in named if digest]


class SkillWrite(Value):
    """Of one skill in an agent's learned library. A digest is a package's; None is "no such learned skill"."""

    name: str
    before: str | None = None
    after: str | None = None
    was: Standing | None = None
    becomes: Standing | None = None
    # The `Release` of a package that the skill has never had, as JSON text so that any document can hold it.
    release: str | None = None

    @property
    def breaches(self) -> tuple[str, ...]:
        """Why the skill would be quarantined, if this were written."""
        return self.becomes.breaches if self.becomes else ()

    def inverse(self) -> "SkillWrite":
        swapped = {"before": self.after, "after": self.before, "was": self.becomes, "becomes": self.was}
        return self.model_copy(update=swapped)

    def packages(self) -> list[str]:
        behind = (digest for standing in (self.was, self.becomes) if standing for digest in standing.packages())
        return list(dict.fromkeys(digest for digest in (self.before, self.after, *behind) if digest))


class FileWrite(Value):
    """Of one of an agent's own files. A digest is a blob's; None is "no such file"."""

    path: str
    before: str | None = None
    after: str | None = None

    def inverse(self) -> "FileWrite":
        return self.model_copy(update={"before": self.after, "after": self.before})

    def blobs(self) -> list[str]:
        return [digest for digest in (self.before, self.after) if digest]
