"""Secrets that only the name, option or header before them gives away. Pure.

A pattern consumes the value that it reads, or reads a bounded stretch, so the time is linear in the text.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from living_skills.secrets.shapes import SecretPattern
from living_skills.secrets.values import Finder, Hit, is_credential, is_literal, is_word, looks_random

_QUOTE = r"""\\{0,3}["']"""
_ASSIGNS = rf"(?:{_QUOTE})?\]?[ \t]{{0,20}}(?:=>|:=|:(?!:)|=(?!=))[ \t]{{0,20}}"
_TOKEN = r"""[^\s"'`\\,;&]++"""
# A password may hold any of these, unless it begins the next pair, the next command or an escape.
_PASSWORD = r"""(?:[^\s"'`\\,;&]++|[,;&](?![a-z][\w .-]{0,30}=|[\s"'`&]|\\[nrt"]|\Z)|'(?=\w)|\\(?![nrtu"'\\\s]))++"""
# With white space in it, a quoted value is only looked at: the quote may have closed a text rather than opened one.
_QUOTED = (
    rf"(?P<quote>{_QUOTE})(?:(?P<quoted>(?:(?!(?P=quote))(?:\\[^\snr]|[^\s\\]))++)(?!\ )"
    r"|(?=(?P<spaced>(?:(?!(?P=quote))[^\n]){1,100}+)(?P=quote)))"
)
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_CODE = re.compile(r"[!&*@]?[A-Za-z_$][\w.$#:>-]*[(\[<{]")
_SYMBOL = re.compile(r"[!#%^&;~]")
_NAME_START = re.compile(r"[\w.-]{0,40}\Z")
_LINE_START = re.compile(r"(?:\A|\n|\\n)[ \t]*(?:- )?\Z")
_IDENTIFIER_PART = re.compile(r"(?:Pass|Pwd|Secret|Hash|Str|Input|Field|Value)")
_OWNER = re.compile(r"(?:db|database|sql|pg|redis|mongo|smtp|mail|ftp|ssh|admin|root|user|auth|proxy)[-_.]?\Z")
# A form's label or error, a schema's description or a piece of code, and not words that someone chose as a password.
_MESSAGE = re.compile(
    r"(?i)\b(?:pass\w*|enter|type|must|should|cannot|required|optional|invalid|incorrect|wrong|missing|too|not"
    r"|characters|string|field|user)\b|[.:;,(){}<>+=]|\A | \Z"
)
# A capital between two digits.
_SCRAMBLED = re.compile(r"[0-9][a-z]*[A-Z][a-z]*[0-9]")
_COOKIE = re.compile(r"""=\\{0,3}"?([^\s;"'\\]{8,}+)""")


@dataclass(frozen=True)
class _Assignment:
    """A value, and what stands around it."""

    value: str
    # The whole word that the name ends, as it was written, and the text before that.
    name: str
    before: str
    operator: str
    is_quoted: bool
    after: str

    @property
    def is_option(self) -> bool:
        return self.name.startswith("-")


@dataclass(frozen=True)
class _Named:
    kind: str
    keywords: tuple[str, ...]
    pattern: re.Pattern[str]
    is_real: Callable[[_Assignment], bool]

    def find(self, text: str, lowered: str) -> Iterator[Hit]:
        for match in self.pattern.finditer(lowered):
            group = match.lastgroup or "bare"
            start, end = match.span(group)
            # Nearly all matches are two words of a sentence.
            if match["operator"] == " " and match[group].isalpha() and "--" not in text[max(0, start - 40) : start]:
                continue
            if group == "bare":
                end = start + len(_unwrapped(text[start:end]))
            lead = text[max(0, match.start() - 80) : match.start()]
            stem = _NAME_START.search(lead, max(0, len(lead) - 40))
            assert stem, "It matches the empty text."
            name = stem[0] + text[match.start() : match.start("operator")]
            assignment = _Assignment(
                text[start:end], name, lead[: stem.start()], match["operator"], group != "bare", text[end : end + 2]
            )
            if self.is_real(assignment):
                yield start, end, self.kind


def _named(kind: str, name: str, rest: str, bare: str, is_real: Callable[[_Assignment], bool]) -> _Named:
    """A pattern that starts with plain text is searched many times faster, so each name has its own."""
    # As in code and settings, as in XML, as in a list of arguments, after `name:` in a list of variables, and in words.
    operators = (
        rf"{_ASSIGNS}|>|{_QUOTE}, ?(?={_QUOTE})|(?:{_QUOTE})?(?:\s|\\n|,){{1,40}}(?:{_QUOTE})?value{_ASSIGNS}| is | +"
    )
    # The next word may be another such name, so after a space it is only looked at if it ends as one.
    value = rf"(?:{_QUOTED}|(?!-*[\w.-]{{0,40}}{name}\w{{0,12}}[ =:])(?P<bare>{bare}))"
    pattern = rf"{name}{rest}(?=[^a-z_])(?P<operator>{operators})(?=\S{{4}}|{_QUOTE}){value}"
    return _Named(kind, (name,), re.compile(pattern), is_real)


def _unwrapped(value: str) -> str:
    """Without the closing tag, brackets or full stop of the text around it."""
    value = value.partition("</")[0]
    end = len(value.rstrip(")]}>.:"))
    kept = [index for index in range(end, min(len(value), end + 8)) if _OPENERS.get(value[index], " ") in value]
    return value[: kept[-1] + 1 if kept else end]


def _is_password(assignment: _Assignment) -> bool:
    value, operator = assignment.value, assignment.operator
    if len(value) < 4 or not is_literal(value) or value.startswith("-"):
        return False
    if assignment.name.lower().endswith("pwd") and value.startswith("/"):
        return False
    is_prose = not assignment.is_option and not operator.strip().replace("is", "")
    is_list = "," in operator and "value" not in operator and not assignment.is_option
    if is_list or (operator == ">" and not assignment.after.startswith("</")):
        return False
    if " " in value:
        if "phrase" in assignment.name.lower() or (not is_prose and _is_variable(assignment) and "=" in operator):
            return True
        is_message = is_prose or value[0].isupper() or _MESSAGE.search(value)
        return assignment.name.lower().endswith(("password", "passwd")) and not is_message
    if not assignment.is_quoted and _CODE.match(value) and not (_is_variable(assignment) and _SYMBOL.search(value)):
        return False
    is_sure = _surely_names_a_password(assignment.name)
    if is_prose:
        return is_sure and len(value) >= 6 and _mixes_letters_and_digits(value)
    if not is_word(value):
        is_strong = _mixes_letters_and_digits(value) or (assignment.is_quoted and bool(_SYMBOL.search(value)))
        return len(value) >= 6 if is_sure else len(value) >= 8 and is_strong
    return is_sure and _is_plain_password(assignment)


def _is_plain_password(assignment: _Assignment) -> bool:
    """Letters alone are a password where they cannot be a variable, a type or a word of a sentence."""
    value = assignment.value
    if re.search(r"[_.:/?|]", value):
        return False
    if assignment.is_quoted:
        return len(value) >= 6 and not _IDENTIFIER_PART.search(value)
    if assignment.is_option:
        return len(value) >= 6 and not value.isupper()
    if assignment.operator in ("=", ">") or "value" in assignment.operator:
        return _is_variable(assignment) or not (_IDENTIFIER_PART.search(value) or assignment.after[:1] in (",", ")"))
    is_own_line = _LINE_START.search(assignment.before) and assignment.after[:1] in ("", "\r", "\n", "\\", '"')
    return bool(is_own_line) and len(value) >= 6 and not _IDENTIFIER_PART.search(value)


def _surely_names_a_password(name: str) -> bool:
    """`DB_PASS` does, and `first_pass` and `bypass` need not."""
    lowered = name.lower()
    if lowered.endswith(("word", "wd", "phrase")) or lowered == "--pass":
        return True
    return name.endswith(("_PASS", "_PW")) or bool(_OWNER.search(lowered.removesuffix("pass").removesuffix("pw")))


def _is_variable(assignment: _Assignment) -> bool:
    return assignment.name.isupper()


def _mixes_letters_and_digits(value: str) -> bool:
    has_both = re.search("[0-9]", value) and re.search("[A-Za-z]", value)
    return bool(has_both) and not re.search(r"[()\[\]<>|/=]|[-_.:].*[-_.:]|\A[0-9.-]+[a-z]{1,12}\Z|-[a-z]{3}", value)


def _is_secret(assignment: _Assignment) -> bool:
    value, operator = assignment.value, assignment.operator
    if not assignment.is_option and ("," in operator or operator == ">") and "value" not in operator:
        return assignment.after.startswith("</") and looks_random(value)
    if not assignment.is_option and not operator.strip().replace("is", ""):
        return len(value) >= 24 and looks_random(value) and bool(re.fullmatch(r"[\w+/=-]+", value))
    # A variable or an option of this name holds nothing else, so its value need not be long.
    is_sure = assignment.is_option or (_is_variable(assignment) and operator == "=")
    # Nor need one that is no variable's name. A plain `token` may also be a word of a text, or a colour of a design.
    is_sure = is_sure or (assignment.is_quoted and assignment.name.lower() != "token")
    is_sure = is_sure or ((assignment.is_quoted or operator == "=") and bool(_SCRAMBLED.search(value)))
    return looks_random(value) or (
        is_sure and len(value) >= 8 and is_literal(value) and _mixes_letters_and_digits(value)
    )


def _is_key(assignment: _Assignment) -> bool:
    """Most keys are no secret: those of maps, rows, caches and objects."""
    name = (
        assignment.name.lower().partition("key")[0]
        if assignment.name.lower().count("key") == 1
        else assignment.name.lower()
    )
    if _SECRET_KEY.search(name):
        return _is_secret(assignment)
    is_owned = (assignment.is_option or name.strip("_.-")) and not _OTHER_KEY.search(name)
    return bool(is_owned and _KEY_MATERIAL.fullmatch(assignment.value)) and _is_assigned(assignment)


def _is_token(assignment: _Assignment) -> bool:
    return not _PUBLIC_TOKEN.search(assignment.name.lower()) and _is_secret(assignment)


def _is_assigned(assignment: _Assignment) -> bool:
    return (
        (assignment.is_option or assignment.operator.strip() not in ("", "is"))
        and len(assignment.value) >= 16
        and _is_secret(assignment)
    )


_SECRET_KEY = re.compile(
    r"(?:api|access|account|secret|private|signing|encryption|auth|client|consumer|master|licen[sc]e|app|application"
    r"|subscription|service|admin|shared|session|write|deploy|hmac|jwt)[-_. ]?(?:key|\Z)"
)
_OTHER_KEY = re.compile(
    "pub|primary|foreign|partition|sort|range|row|record|item|entity|node|group|unique|lookup|routing|message|dedup"
    "|cache|idempoten|object|s3|bucket|file|storage|kms|gpg|host|project|issue"
)
# Neither a UUID nor a path.
_KEY_MATERIAL = re.compile(r"(?![0-9a-f]{8}-[0-9a-f]{4}-)(?![a-z]+/)[\w+/=.:-]{20,}")
# Cursors, and the public keys of .NET assemblies, are called tokens too.
_PUBLIC_TOKEN = re.compile(r"(?:page|next|continuation|sync|public|publickey)[-_]?token")
_SUFFIX = r"(?:[-_.]?(?:[0-9]{1,2}|value|string|data|base|prod|live))?"


class _Cookies:
    """Any cookie may be a session. Their names stay."""

    keywords = ("cookie", " -b ")
    _header = re.compile(
        rf"""(?:cookie{_ASSIGNS}|--cookie | -b )(?:{_QUOTE})?([\w.%-]{{1,80}}+=(?:[^\n"'\\]++|(?<==){_QUOTE})++)"""
    )

    def find(self, text: str, lowered: str) -> Iterator[Hit]:
        for header in self._header.finditer(lowered):
            is_set = lowered.endswith("set-", 0, header.start())
            for cookie in _COOKIE.finditer(text, *header.span(1)):
                # What follows the cookie that a server sets are its attributes.
                if is_set and ";" in text[header.start(1) : cookie.start()]:
                    break
                if is_literal(cookie[1]) and (is_credential(cookie[1]) or len(cookie[1]) >= 16):
                    yield *cookie.span(1), "cookie"


def _after(kind: str, name: str, rest: str, is_real: Callable[[str], object]) -> SecretPattern:
    return SecretPattern(kind, (name,), re.compile(name + rest), is_real, any_case=True)


def _option(command: str, option: str) -> SecretPattern:
    """The password after a one-letter option, which means something else to other commands."""
    within = r"(?:[^\n|;&]|(?<=\\)\n){0,300}? "
    value = rf"""(?:'([^'\n]{{3,200}}+)'|\\{{0,3}}"([^"\\\n]{{3,200}}+)|((?!-){_PASSWORD}))"""
    return SecretPattern("password", (command,), re.compile(f"{command}{within}{option}{value}"), is_literal)


def _is_login(value: str) -> bool:
    return len(value) >= 3 and is_literal(value) and not value.isdigit()


_USER = rf""" (?:-[a-zA-Z]{{0,4}}u ?|-U ?|--(?:proxy-)?user[ =])(?:{_QUOTE})?(?![0-9]+:|\$\()[^\s:"'/]{{0,100}}+:"""

FINDERS: tuple[Finder, ...] = (
    _after(
        "authorization",
        "authorization",
        rf"{_ASSIGNS}(?:{_QUOTE})?(?:basic|bearer|token) {{1,20}}({_TOKEN})",
        is_credential,
    ),
    _after("authorization", "authorization", rf"{_ASSIGNS}(?:{_QUOTE})?(?:[a-z-]{{2,12}} )?({_TOKEN})", looks_random),
    _after("authorization", "bearer", f" ({_TOKEN})", looks_random),
    _Cookies(),
    SecretPattern("password", ("curl ",), re.compile(f"{_USER}({_PASSWORD})"), _is_login),
    SecretPattern(
        "secret", ("curl ",), re.compile(rf"""{_USER.replace("[^", "([^").removesuffix(":")}):"""), looks_random
    ),
    _option("mysql", "-p"),
    _option("mariadb", "-p"),
    _option("sshpass", "-p ?"),
    _option("redis-cli", "-a "),
    _option(" login", "-p "),
    _after("password", "identified by", r" '([^'\n]{3,200}+)'", is_literal),
    _after("password", "with password", r" '([^'\n]{3,200}+)'", is_literal),
    _after(
        "password", "machine ", rf"\S{{1,200}}+\s{{1,20}}login \S{{1,200}}+\s{{1,20}}password ({_TOKEN})", is_literal
    ),
    _named("password", "pass", "(?:word|wd|phrase)?", _PASSWORD, _is_password),
    _named("password", "pwd", "", _PASSWORD, _is_password),
    _named("password", "_pw", "", _PASSWORD, _is_password),
    _named("secret", "secret", _SUFFIX, _PASSWORD, _is_secret),
    _named("secret", "key", _SUFFIX, _TOKEN, _is_key),
    _named("secret", "token", _SUFFIX, _TOKEN, _is_token),
    _named("secret", "auth", "", _TOKEN, _is_assigned),
    _named("secret", "cred", "(?:s|entials?)", _TOKEN, _is_assigned),
    _named("secret", "_pat", "", _TOKEN, _is_assigned),
    # That of a signed URL.
    _after("secret", "sig", r"(?:(?<=[?&]sig)|(?<=[?&-]sig)nature)=([\w%+/=-]{20,}+)", looks_random),
)
