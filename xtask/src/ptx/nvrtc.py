"""Compile one file with NVRTC and print its PTX. Run by `cargo xtask ptx`.

Usage: nvrtc.py LIBRARY [SOURCE [FLAG]...]

With no source it compiles an empty program, whose PTX shows NVRTC's version.
"""

import ctypes
import sys
from pathlib import Path


def read_text(nvrtc: ctypes.CDLL, program: ctypes.c_void_p, getter: str) -> bytes:
    """Call one of NVRTC's pairs of functions that give a text's size and then the text."""
    size = ctypes.c_size_t()
    check(nvrtc, nvrtc[f"{getter}Size"](program, ctypes.byref(size)))
    buffer = ctypes.create_string_buffer(size.value)
    check(nvrtc, nvrtc[getter](program, buffer))
    return buffer.value


def check(nvrtc: ctypes.CDLL, status: int) -> None:
    if status != 0:
        nvrtc.nvrtcGetErrorString.restype = ctypes.c_char_p
        sys.exit(nvrtc.nvrtcGetErrorString(status).decode())


def compile_ptx(nvrtc: ctypes.CDLL, name: str, source: bytes, flags: list[str]) -> bytes:
    program = ctypes.c_void_p()
    status = nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, name.encode(), 0, None, None)
    check(nvrtc, status)
    options = (ctypes.c_char_p * len(flags))(*(flag.encode() for flag in flags))
    status = nvrtc.nvrtcCompileProgram(program, len(flags), options)
    # A clean compilation logs nothing, so this also makes warnings errors.
    if log := read_text(nvrtc, program, "nvrtcGetProgramLog").strip():
        sys.exit(log.decode(errors="replace"))
    check(nvrtc, status)
    return read_text(nvrtc, program, "nvrtcGetPTX")


def main() -> None:
    library, *arguments = sys.argv[1:]
    name, *flags = arguments or ["empty.cu"]
    try:
        source = Path(name).read_bytes() if arguments else b""
        ptx = compile_ptx(ctypes.CDLL(library), name, source, flags)
    except (OSError, AttributeError) as error:  # The latter: a library that is not NVRTC.
        sys.exit(str(error))
    sys.stdout.buffer.write(ptx)


if __name__ == "__main__":
    main()
