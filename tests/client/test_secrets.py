import json
from base64 import b64encode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.domain.access.tokens import Secret
from living_skills.secrets import find_secrets, redact, redact_name
from living_skills.secrets.structures import redact_json

# Made up, and joined at run time so that no scanner takes this file for a leak.
RANDOM = "q7Zr2Lm9Xc4Vb8Nk1Jh5Gf3Ds6Ap0Wy2Te7Ru4Io"
HEX = "9f86d081884c7d65" + "9a2feaa0c55ad015"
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
    # The rule set's, wherever a log puts them.
    ("groq-api-key", "It was ({}).", "gsk_" + RANDOM + RANDOM[:12]),
    ("sendgrid", "é\0 {}, and more", f"SG.{RANDOM[:22]}.{RANDOM}abc"),
    ("linear-api-key", "line\n{}.", "lin_api_" + RANDOM),
    ("shopify-access-token", "?a={}&b=1", "shpat_" + HEX),
    ("databricks-api-token", "[{}]", "dapi" + HEX),
    ("telegram-token", "/bot123456789:{}/send", "AA" + RANDOM[:33]),
    # Colours before it, inside it, and between it and its name.
    ("github-token", "\x1b[32m{}\x1b[0m", "ghp_" + RANDOM[:36]),
    ("aws-access-key", "id\x1b[1;31m{}\x1b(B", "AKIA" + RANDOM[:16].upper()),
    ("github-token", "\x1b[01;31m\x1b[K{}", "ghp_" + "\x1b[m\x1b[K" + RANDOM[:36]),
    ("password", "\x1b[34mpassword\x1b[0m=\x1b[33m{}\x1b[0m", "swordfish"),
    # Passwords, whole.
    ("password", "password={} next", "Tr0ub4dor&3xyz!"),
    ("password", "password={}", "swordfish"),
    ("password", "?password={}&user=ann", "open;sesame"),
    ("password", "Server=db;Pwd={};Database=shop", "a,b&c1'd"),
    ("password", "export DB_PASS={} && make", "swordfish"),
    ("password", "db:\n  password: {}\n  port: 1", "swordfish"),
    ("password", "connect(user=name, password={})", "hunter22"),
    ("password", 'password = "{}"', "it's-a-s3cret"),
    ("password", 'ldap_pass = "{}"', "q7#Zr2=Lm9!"),
    ("password", 'PASSWORD="{}"', "correct horse battery"),
    ("password", '{{"password": "{}"}}', "correct horse battery"),
    ("secret", '{{"api_key": "{}"}}', "Zq81kkPw3x"),
    ("secret", "secret={} next", "Zq81kkPw3x"),
    ("password", "<password>{}</password>", "swordfish"),
    ("password", "- name: DB_PASSWORD\n  value: {}", "swordfish"),
    ("password", "The password is {}.", "hunter22"),
    ("password", "CREATE USER ann IDENTIFIED BY '{}';", "swordfish"),
    ("password", "machine git.test login ann password {}", "swordfish"),
    # Commands and headers.
    ("secret", "deploy --token {} --now", "a8f3k2m9x1"),
    ("secret", '["--api-key", "{}"]', RANDOM[:20]),
    ("password", "login --password {}", "swordfish"),
    ("password", "curl -s -u ann:{} https://a.test", "sword&fish"),
    ("password", "curl https://a.test --user 'ann:{}'", "swordfish"),
    ("secret", "curl -u {}: https://a.test", RANDOM),
    ("password", "mysql -u root -p{} shop", "swordfish"),
    ("password", "docker login -u ann -p {}", "swordfish"),
    ("cookie", "Cookie: theme=dark; sid={}; lang=en", RANDOM[:12]),
    ("cookie", "Set-Cookie: sid={}; Domain=shop1.test; Path=/", RANDOM[:12]),
    ("url-password", "https://{}@git.test/a", RANDOM),
    ("private-key", "    client-key-data: {}\n", b64encode(f"-----BEGIN RSA {KEY}\n{RANDOM}".encode()).decode()),
    ("secret", "    client-key-data: {}\n", RANDOM + "=="),
    ("secret", '{{"auth": "{}"}}', b64encode(b"ann:" + RANDOM.encode()).decode()),
    ("secret", "acme_key = {}", HEX),
    ("secret", "https://a.test/b?se=2027&sig={}&sp=r", RANDOM + "%3D"),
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
        '"password": "must have 8 characters"',
        'print("password: " + given + " is set")',
        "connect(token=oauth2Token)",
        '"resetPassword": "Send reset link", "pwd": "c My Documents", "token": "COVID-19"',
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
        "invalid token: unexpected_EOF",
        "invalid token: unexpected_EOF_at_line_42",
        "Unexpected token ILLEGAL at line 12",
        "Wrong password: mismatch",
        "connect(password=password, token=access_token)",
        "connect(password=given)",
        "password: SecretStr",
        "password = getpass()",
        "The password is required; the password must have 12 characters.",
        "first_pass=enabled bypass=always tests pass: 1234567",
        "docker login --password-stdin -u ann",
        "mysql -u root -p shop",
        "docker run -u 1000:1000 image curl https://a.test",
        'curl -u "$USER:$TOKEN" https://a.test',
        "Cookie: theme=dark; session=<id>",
        f"commit {HEX}{HEX[:8]} sha256:{HEX * 2} toolu_01{RANDOM[:22]}",
        f"cache_key: {HEX}, idempotencyKey={HEX}, customerKey: 3f2504e0-4f89-41d3-9a0c-0305e82c3301",
    ],
)
def test_code_and_stand_ins_are_left_alone(text):
    assert find_secrets(text) == []


@settings(derandomize=True, database=None, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(SECRETS), min_size=1, max_size=4), st.text(max_size=20))
def test_no_secret_survives_among_other_text(cases, noise):
    text = f" \n{noise}\n ".join(around.format(secret) for _, around, secret in cases)
    assert not any(secret in redact(text) for _, _, secret in cases)


def test_a_key_is_found_wherever_it_stands_in_a_long_text():
    key = "gsk_" + RANDOM + RANDOM[:12]
    text = "".join(f"{'é ' * gap}{key} " for gap in range(300))
    assert redact(text) == text.replace(key, "[REDACTED:groq-api-key]")


@pytest.mark.parametrize("shift", [-30, -9, -1, 0])
def test_a_secret_is_found_where_two_pieces_of_a_very_long_text_meet(shift):
    before = " " * (2**19 + shift)
    assert redact(f"{before}password={RANDOM} {before}").split() == ["password=[REDACTED:password]"]


def test_json_is_read_with_the_names_of_its_values():
    hidden = "[REDACTED:password]"
    given = {"password": 'a"b&c\\1 '.strip(), "env": [{"name": "DB_PASS", "value": "swordfish"}], "name": "swordfish"}
    assert redact_json(given) == given | {"password": hidden, "env": [{"name": "DB_PASS", "value": hidden}]}
    assert redact_json(["--password", "swordfish", "shop-2026"]) == ["--password", hidden, "shop-2026"]
    assert redact_json({"Cookie": f"sid={HEX}"}) == {"Cookie": "sid=[REDACTED:cookie]"}


def test_names_with_different_secrets_stay_different():
    one, other = (f"ci:ghp_{RANDOM[start : start + 36]}" for start in (0, 1))
    assert redact_name(one) == redact_name(redact_name(one)) != redact_name(other)
    assert len(redact_json({one: 1, other: 2})) == 2 and RANDOM[1:30] not in redact_name(one)


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([part for _, around, secret in SECRETS for part in (around, secret, " ", "\n")])))
def test_what_is_found_lies_in_order_inside_the_text(parts):
    text = "".join(parts)
    places = [place for found in find_secrets(text) for place in (found.start, found.end)]
    assert places == sorted(places) and all(0 <= place <= len(text) for place in places)
