"""Text from bytes, however an editor saved them."""

import codecs
import re

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_SAMPLE_BYTES = 8192
# Bytes that are not UTF-8 are read as Windows-1252, which also serves files that mix the two.
_WINDOWS_1252 = bytes(range(0x100)).decode("cp1252", "replace")
_STRAY_BYTES = {0xDC00 + byte: _WINDOWS_1252[byte] for byte in range(0x80, 0x100)}
_CONTROLS = re.compile("[\x01-\x08\x0e-\x19\x1c-\x1f\ufffd]")
_PRINTABLE_ASCII = re.compile("[ -~]")
_BINARY_SIGNATURES = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"PK\x03\x04")


def decode_text(content: bytes) -> str:
    """Never raises and never yields a lone surrogate. Drops the byte-order mark, keeps line endings."""
    start, codec = _encoding_of(content)
    if codec != "utf-8":
        return content[start:].decode(codec, "replace")
    try:
        return content[start:].decode()
    except UnicodeDecodeError:
        if content[start:].decode(errors="ignore").isascii():
            return codecs.charmap_decode(content[start:], "strict", _WINDOWS_1252)[0]  # Same, but faster.
        return content[start:].decode(codec, "surrogateescape").translate(_STRAY_BYTES)


def text_or_none(content: bytes) -> str | None:
    """The text of a file, or None for a binary."""
    if content.startswith(_BINARY_SIGNATURES):
        return None
    sample = decode_text(content[:_SAMPLE_BYTES])
    if "\0" in sample or len(_CONTROLS.findall(sample)) > 1 + len(sample) // 20:
        return None
    return decode_text(content)


def with_unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def spliced(content: bytes, start: int, end: int, replacement: str) -> bytes:
    """Replace the characters `start:end` of `decode_text(content)`, and keep every other byte."""
    mark, codec = _encoding_of(content)
    # Both handlers give one character for each that decode_text gives, of the original's width.
    errors = "surrogateescape" if codec == "utf-8" else "replace"
    text = content[mark:].decode(codec, errors)
    first, last = (mark + len(text[:index].encode(codec, errors)) for index in (start, end))
    return content[:first] + replacement.encode(codec) + content[last:]


def _encoding_of(content: bytes) -> tuple[int, str]:
    """The length of the byte-order mark, and the codec."""
    for mark, codec in _MARKS:
        if content.startswith(mark):
            return len(mark), codec
    sample = content[:_SAMPLE_BYTES]
    return 0, (_unmarked_utf16(sample) if b"\0" in sample else None) or "utf-8"


def _unmarked_utf16(sample: bytes) -> str | None:
    """UTF-16 shows in its ASCII characters, which turn into ideographs in the wrong byte order."""
    texts = {codec: sample.decode(codec, "replace") for codec in ("utf-16-le", "utf-16-be")}
    # Line feeds weigh most: some Chinese characters look like swapped ASCII, but none like a line feed.
    lines, ascii_count, codec = max(
        (text.count("\n"), len(_PRINTABLE_ASCII.findall(text)), codec) for codec, text in texts.items()
    )
    # A stray zero in UTF-8 makes one such character, no more.
    return codec if lines > 1 or ascii_count * 5 > len(sample) else None
