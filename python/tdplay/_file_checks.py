"""What agent files and dataset files share: a format, a version and a checksum in the metadata."""

import zlib
from collections.abc import Iterable, Mapping


def require_format(metadata: Mapping[str, str], name: str, version: int, what: str) -> None:
    if metadata.get("format") != name:
        raise ValueError(f"it is a safetensors file, but not a tdplay {what}")
    if metadata.get("version") != str(version):
        raise ValueError(
            f"its format is version {metadata.get('version')}, and this tdplay reads "
            f"version {version}: upgrade tdplay"
        )


def checksum(header: str, blocks: Iterable[memoryview]) -> str:
    total = zlib.crc32(header.encode())
    for block in blocks:
        total = zlib.crc32(block, total)
    return f"{total:08x}"


def require_checksum(metadata: Mapping[str, str], actual: str) -> None:
    if metadata.get("crc32") != actual:
        raise ValueError("it is damaged: its contents do not match their checksum")
