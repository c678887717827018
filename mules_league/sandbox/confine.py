"""Preparing what locks a process down, on Linux. It is done beside the referee, so that the fork server stays lean."""

import ctypes.util
import os
import sys
from contextlib import suppress

from mules_league.errors import SandboxError
from mules_league.sandbox.installation import Installation

# Both libraries look for theirs by running a program. Where no process can start, they report it as missing.
_find_library = ctypes.util.find_library
ctypes.util.find_library = {"c": "libc.so.6", "seccomp": "libseccomp.so.2"}.get  # type: ignore[assignment]
try:
    import py_landlock as landlock
    from py_landlock import AccessFs, abi

    from mules_league.sandbox import syscalls

    _ABI = None
    with suppress(landlock.LandlockError):
        _ABI = landlock.get_abi_version()
except OSError as error:
    raise SandboxError(f"The sandbox needs libseccomp ({error}). Install your system's package of it.") from None
finally:
    ctypes.util.find_library = _find_library

_SYSTEM = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", f"{sys.base_prefix}/lib"]
"""The dynamic linker's share: what extension modules link against."""
_SYSTEM_FILES = ["/etc/ld.so.cache", "/dev/urandom"]
_READ = AccessFs.READ_FILE | AccessFs.READ_DIR


class Confinement:
    def __init__(self, installation: Installation, has_landlock: bool) -> None:
        self.has_landlock = has_landlock and _ABI is not None
        self.no_files = None if self.has_landlock else syscalls.no_files()
        whole, listed = installation.readable()
        paths = {os.path.realpath(path) for path in (*whole, *_SYSTEM, *_SYSTEM_FILES) if os.path.exists(path)}
        outermost = [path for path in paths if not any(path.startswith(f"{other}/") for other in paths)]
        self._access = dict.fromkeys(listed, AccessFs.READ_DIR)
        self._access |= {path: _READ if os.path.isdir(path) else AccessFs.READ_FILE for path in outermost}

    def bot_filter(self, pid: int) -> bytes:
        return syscalls.for_bot(pid, further_filter=not self.has_landlock)

    def server_filter(self) -> bytes:
        return syscalls.for_server()

    def ruleset(self, folder: str) -> list[int]:
        """A descriptor of Landlock rules to read the libraries and this folder, or none without Landlock."""
        if _ABI is None or not self.has_landlock:
            return []
        handled = abi.get_supported_fs(_ABI), abi.get_supported_net(_ABI), abi.get_supported_scope(_ABI)
        try:
            ruleset = landlock.create_ruleset(landlock.RulesetAttr(*handled))
            for path, access in (*self._access.items(), (folder, _READ)):
                with suppress(FileNotFoundError, PermissionError):
                    parent = os.open(path, os.O_PATH)
                    landlock.add_rule(ruleset, landlock.PathBeneathAttr(access, parent))
                    os.close(parent)
        except landlock.LandlockError as error:
            raise OSError(str(error)) from None
        return [ruleset]
