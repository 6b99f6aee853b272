"""A class's name finds it: no two in the source share one."""

import re
from collections import defaultdict

from tests.harness import ROOT

# What a contract states, and what a run reports of the same.
RELATED = {"Condition"}


def test_no_two_classes_share_a_name():
    places = defaultdict(list)
    # An interface names its types after what they show, so app/api is left out.
    for folder in ("app/domain", "app/infra", "app/server", "projections", "client/living_skills"):
        for file in (ROOT / folder).rglob("*.py"):
            for name in re.findall(r"^class (\w+)", file.read_text(), re.MULTILINE):
                places[name].append(str(file.relative_to(ROOT)))
    assert {name: files for name, files in places.items() if len(files) > 1 and name not in RELATED} == {}
