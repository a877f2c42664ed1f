"""Each folder includes only what docs/design.md allows it."""

import re

import pytest

DEVICE_ORDER = [
    "ring",
    "flatbuffer",
    "format",
    "ports",
    "core",
    "etdump stream",
    "umbrella",
    "adapters",
]
HOST_BASE = {"support", "system", "trace"}
HOST_ALLOWS = {
    "support": set(),
    "system": {"support"},
    "trace": {"support"},
    "capture": {"support"},
    "schemas": HOST_BASE,
    "read": HOST_BASE | {"capture", "schemas"},
    "analysis": HOST_BASE,
    "write": HOST_BASE | {"analysis", "schemas"},
}


def includes(path, opening):
    return re.findall(
        rf'^#\s*include {opening}(.*)[">]', path.read_text(encoding="utf-8"), re.MULTILINE
    )


def device_layer(library, header):
    name = header.resolve().relative_to(library).parts[0].removesuffix(".hpp")
    name = "umbrella" if name == "flatring" else name
    return next(
        (index for index, layer in enumerate(DEVICE_ORDER) if name in layer.split()),
        DEVICE_ORDER.index("core"),
    )


def test_no_device_header_includes_a_later_layer(root):
    library = root / "include/flatring"
    upward = [
        (header.name, name)
        for header in library.rglob("*.h*")
        for name in includes(header, '"')
        if device_layer(library, header.parent / name) > device_layer(library, header)
    ]
    assert upward == []


def test_the_device_core_needs_only_three_standard_headers(root):
    headers = [
        path
        for path in (root / "include").rglob("*.hpp")
        if not {"adapters", "ports"} & set(path.parts)
    ]
    assert {name for header in headers for name in includes(header, "<")} == {
        "limits.h",
        "stddef.h",
        "stdint.h",
    }


@pytest.mark.parametrize("folder", HOST_ALLOWS)
def test_no_host_folder_includes_a_later_layer(root, folder):
    upward = [
        (path.name, name)
        for path in (root / "tools/flatring" / folder).rglob("*.?pp")
        for name in includes(path, '"')
        if "/" in name and name.split("/")[0] not in HOST_ALLOWS[folder] | {folder}
    ]
    assert upward == []
