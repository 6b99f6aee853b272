import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.access.secrets import Secret
from app.secrets import find_secrets, redact

# Made up, and joined at run time so that no scanner takes this file for a leak.
RANDOM = "q7Zr2Lm9Xc4Vb8Nk1Jh5Gf3Ds6Ap0Wy2Te7Ru4Io"
KEY = "PRIVATE " + "KEY-----"
SECRETS = [
    ("aws-access-key", "id {}.", "AKIA" + RANDOM[:16].upper()),
    ("google-key", "?key={}&a=1", "AIza" + RANDOM[:35]),
    ("github-token", "GITHUB_TOKEN={}", "ghp_" + RANDOM[:36]),
    ("slack-token", "({})", "xoxb-" + "1234-5678-" + RANDOM[:24]),
    ("anthropic-key", "{}", "sk-ant-" + "api03-" + RANDOM),
    ("openai-key", "line\n{}", "sk-proj-" + RANDOM),
    ("stripe-key", "{}", "sk_live_" + RANDOM[:24]),
    ("living-skills-token", "Authorization: Bearer {}", Secret.new("team-a").text),
    ("jwt", "cookie {};", "eyJ" + f"{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
    ("private-key", "a\n{}\nb", f"-----BEGIN RSA {KEY}\n{RANDOM}\n{RANDOM}==\n-----END RSA {KEY}"),
    ("private-key", "{}\n(cut off)", f"-----BEGIN {KEY}\n{RANDOM}\n{RANDOM}"),
    ("url-password", "postgres://app:{}@db.test/main", "p@ssw0rd"),
    ("authorization", 'curl -H "authorization: Basic {}"', "YWxpY2U6b3BlbnNlc2FtZQ=="),
    ("password", "İİ password={} next", "hunter2"),
    ("password", '{{"db_password": "{}"}}', "r(7)x;T,9"),
    ("password", "DB_PASSWORD={}", "correcthorsebattery"),
    ("secret", "aws_secret_access_key = {}", "/K7" + RANDOM),
    ("secret", "X-Api-Key: {}", "9f86d081884c7d659a2feaa0c55ad015"),
    ("secret", "accessToken: '{}'", RANDOM),
]


@pytest.mark.parametrize(("kind", "around", "secret"), SECRETS, ids=[case[0] for case in SECRETS])
def test_only_the_secret_is_replaced_also_inside_json(kind, around, secret):
    clean = around.format(f"[REDACTED:{kind}]")
    assert redact(around.format(secret)) == clean
    assert json.loads(redact(json.dumps(around.format(secret)))) == clean
    assert redact(clean) == clean


@pytest.mark.parametrize(
    "text",
    [
        "password: required",
        "password = user.password",
        'password = os.environ["DB_PASSWORD_2"]',
        '"password": "Enter it again"',
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "api_key=your-api-key-123456",
        "secret = settings.oauth2.client_secret",
        "max_tokens: 1000000000000",
        f"next_page_token: {RANDOM}",
        "Authorization: Bearer $TOKEN",
        "Authorization: Bearer <token>",
        "ghp_" + "x" * 36,
        "postgres://user:password@localhost:5432/db",
        "https://example.com:8443/a@b",
        "the task-management-system-for-2026-teams",
        f"-----BEGIN {KEY}\n...\n-----END {KEY}",
        "PWD=/home/dev/project2",
    ],
)
def test_code_and_stand_ins_are_left_alone(text):
    assert find_secrets(text) == []


@settings(derandomize=True, database=None, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(SECRETS), min_size=1, max_size=4), st.text(max_size=20))
def test_no_secret_survives_among_other_text(cases, noise):
    text = f" \n{noise}\n ".join(around.format(secret) for _, around, secret in cases)
    assert not any(secret in redact(text) for _, _, secret in cases)
