# SPDX-License-Identifier: MIT
"""Spells bytes out as text, with the real program where there is one and else in its layout."""

import base64
import subprocess
import textwrap

ADDRESS = 0x2000FF00  # so that a dump crosses a 64 KiB boundary

# Each reads the file called `data`.
PROGRAMS = {
    "xxd": "xxd data",
    "xxd-plain": "xxd -p data",
    "xxd-one-line": "xxd -p -c 1000000 data",
    "xxd-little-endian": "xxd -e data",
    "xxd-little-endian-halves": "xxd -e -g 2 data",
    "xxd-words": "xxd -g 4 data",
    "xxd-bytes": "xxd -g 1 -u -c 24 data",
    "xxd-skipping": "xxd -a data",
    "xxd-c": "xxd -i data",
    "hexdump": "hexdump data",
    "hexdump-canonical": "hexdump -C data",
    "hexdump-spaced": "hexdump -x data",
    "od": "od data",
    "od-hex": "od -Ax -tx1z data",
    "od-octal-addresses": "od -tx1 data",
    "od-halves": "od -x data",
    "od-decimal-addresses": "od -Ad -tx4 data",
    "od-bare": "od -An -v -tx1 data",
    "base64": "base64 data",
    "base64-one-line": "base64 -w 0 data",
    "base64-odd-width": "base64 -w 70 data",
    "intel-hex": f"objcopy -I binary -O ihex --change-addresses {ADDRESS} data /dev/stdout",
    "intel-hex-segments": "objcopy -I binary -O ihex --change-addresses 0xff00 data /dev/stdout",
    "s3-records": f"objcopy -I binary -O srec --change-addresses {ADDRESS} data /dev/stdout",
    "s1-records": "objcopy -I binary -O srec data /dev/stdout",
}

# Each with the size of its unit.
GDB_COMMANDS = {
    "gdb-bytes": ("x/{count}xb &_binary_data_start", 1),
    "gdb-halves": ("x/{count}xh &_binary_data_start", 2),
    "gdb-words": ("x/{count}xw &_binary_data_start", 4),
    "gdb-giants": ("x/{count}xg &_binary_data_start", 8),
    "gdb-print-bytes": ("p/x *(unsigned char *) &_binary_data_start@{count}", 1),
    "gdb-print-words": ("p/x *(unsigned int *) &_binary_data_start@{count}", 4),
}


def programs_for(form):
    if form in GDB_COMMANDS:
        return ["objcopy", "gdb-multiarch"]
    return [PROGRAMS[form].split()[0]] if form in PROGRAMS else []


def run(command, folder):
    """Returns what the command prints; through a file, since objcopy seeks."""
    with (folder / "printed").open("wb") as output:
        subprocess.run(command, cwd=folder, stdout=output, stderr=subprocess.DEVNULL, check=True)
    return (folder / "printed").read_text()


def from_gdb(form, data, folder):
    command, unit = GDB_COMMANDS[form]
    (folder / "data").write_bytes(data + bytes(-len(data) % 8))
    wrap = f"objcopy -I binary -O elf32-little --change-addresses {ADDRESS} data data.o"
    run(wrap.split(), folder)
    script = [
        "set architecture arm",
        "set print elements unlimited",
        "set max-value-size unlimited",
    ]
    script += ["file data.o", command.format(count=-(-len(data) // unit))]
    return run(["gdb-multiarch", "-nx", "-batch", *(f"-ex={line}" for line in script)], folder)


def rows(data, width, layout):
    pieces = ((start, data[start : start + width]) for start in range(0, len(data), width))
    return "".join(layout(ADDRESS + start, piece) + "\n" for start, piece in pieces)


def numbers(piece, size):
    return " ".join(piece[at : at + size][::-1].hex() for at in range(0, len(piece), size))


def halves(piece):
    return f"{piece[:8].hex(' '):23}  {piece[8:].hex(' '):23}"


def column(piece):
    return "".join(chr(byte) if 32 <= byte < 127 else "." for byte in piece)


def encoded(data, padded=True):
    text = base64.b64encode(data).decode()
    return text if padded else text.rstrip("=")


def arm_2024(data, padded=False):
    return f'#---\nbase64 -i -d <<<"\\\n{encoded(data, padded)}\\\n" >etdump.bin\n'


def arm_april_2025(data, padded=False):
    return f'#---\necho "{encoded(data, padded)}" | base64 -d >etdump.bin\n#---\n'


def arm_current(data, padded=True, tensors=None):
    lines = ["#[RUN THIS]"]
    for name, content in (("debug_buffer.bin", tensors), ("etdump.bin", data)):
        if content is not None:
            lines.append(f"# Writing {name} [base64]")
            lines.append(f'echo "{encoded(content, padded)}" | base64 -d >{name}')
    lines += ["python3 -m inspector --etdump_path etdump.bin --debug_buffer_path debug_buffer.bin"]
    return "\n".join([*lines, "#[END]\n"])


def folded(text, width):
    return "".join(f"{part}\n" for line in text.splitlines() for part in cut(line, width))


def cut(line, width):
    return [line[start : start + width] for start in range(0, len(line), width)]


def zephyr(data):
    body = rows(data, 16, lambda _, row: f"{halves(row)} |{column(row[:8])} {column(row[8:])}")
    return "[00:00:01.250,000] <inf> app: trace\n" + textwrap.indent(body, " " * 30)


def by_row(width, layout):
    return lambda data: rows(data, width, layout)


LAYOUTS = {
    "arm-2024": arm_2024,
    "arm-april-2025": arm_april_2025,
    "arm-current": arm_current,
    "arm-folded": lambda data: folded(arm_current(data), 80),
    "base64-by-row": by_row(32, lambda _, row: encoded(row)),
    "base64-titled": lambda data: "trace: " + folded(encoded(data, padded=False), 64),
    "jlink": by_row(16, lambda at, row: f"{at:08X} = {halves(row).upper()}  {column(row)}"),
    "jlink-words": by_row(16, lambda at, row: f"{at:08X} = {numbers(row, 4).upper()} "),
    "openocd-words": by_row(32, lambda at, row: f"{at:#010x}: {numbers(row, 4)} "),
    "openocd-halves": by_row(32, lambda at, row: f"{at:#010x}: {numbers(row, 2)} "),
    "openocd-bytes": by_row(32, lambda at, row: f"{at:#010x}: {row.hex(' ')} "),
    "zephyr": zephyr,
    "zephyr-minimal": by_row(8, lambda _, row: f"I: {row.hex(' '):23} |{column(row)}"),
    "zephyr-core-dump": lambda data: (
        "E: #CD:BEGIN#\n" + rows(data, 32, lambda _, row: f"E: #CD:{row.hex()}") + "E: #CD:END#\n"
    ),
    "esp-hex": by_row(16, lambda at, row: f"I ({at % 9999}) app: {row.hex(' ')} "),
    "esp-hexdump": by_row(
        16, lambda at, row: f"I ({at % 9999}) app: {at:#010x}   {halves(row)}  |{column(row)}|"
    ),
    "arduino": by_row(
        16,
        lambda at, row: (
            f"/* {at - ADDRESS:#06x} */ {''.join(f'{byte:#04x}, ' for byte in row)}// {column(row)}"
        ),
    ),
}

FORMS = [*PROGRAMS, *GDB_COMMANDS, *LAYOUTS]


def spell(form, data, folder):
    """The text of `data` in one of FORMS. Programs leave their files in `folder`."""
    if form in LAYOUTS:
        return LAYOUTS[form](data)
    if form in GDB_COMMANDS:
        return from_gdb(form, data, folder)
    (folder / "data").write_bytes(data)
    return run(PROGRAMS[form].split(), folder)
