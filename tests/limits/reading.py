"""What the capped child runs. Each gives the text of its refusals."""

from app.errors import Refusal
from app.limits import Limits
from app.packages.package import Package, PackageFile
from app.packages.sources.locations import scan
from app.packages.validation import validate
from app.transcripts.reading import read_transcript
from app.transcripts.records import BadLine
from tests.limits.capped import cap

# It stands for 10**30 values.
ALIASES = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(30))


def within_caps(function, *arguments):
    cap(300, 10)
    try:
        return function(*arguments)
    except Refusal as refusal:
        return refusal.message


def scanned(path):
    return " ".join(found.error.message for found in scan(str(path), Limits()) if found.error)


def transcribed(path):
    found = read_transcript(path, Limits())
    return [one.reason if isinstance(one, BadLine) else list(one.turns) and one.format for one in found]


def validated(files):
    package = Package.of((PackageFile(path, text.encode()) for path, text in files.items()), Limits())
    return " ".join(f"{finding.message} {finding.remedy}" for finding in validate(package, "a", Limits()).findings)
