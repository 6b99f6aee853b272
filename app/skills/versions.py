"""Which version number new content gets. Pure."""

from semver import Version

from projections.proposals import Bump

FIRST_VERSION = "1.0.0"


def is_newer(version: str, than: str) -> bool:
    return Version.parse(version) > Version.parse(than)


def bumped(version: str, bump: Bump) -> str:
    return str(Version.parse(version).next_version(bump.value))


def version_to_import(stated: str | None, is_binding: bool, current: str | None) -> str:
    """`skill.yaml` binds. A version in a legacy header is followed only while it moves forward."""
    if current is None:
        return stated or FIRST_VERSION
    if stated and (is_binding or is_newer(stated, current)):
        return stated
    return bumped(current, Bump.PATCH)
