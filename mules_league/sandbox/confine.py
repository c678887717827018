"""Locking a freshly forked process down, before any of the bot's code runs."""

import os
import sys

from py_landlock import AccessFs, Landlock, LandlockError, get_abi_version

from mules_league.sandbox import kernel, syscalls


class Confinement:
    """Prepared once by the fork server, and applied by each of its children."""

    def __init__(self, libraries: list[str]) -> None:
        try:
            get_abi_version()
        except (LandlockError, OSError):
            self._landlock = None
        else:
            self._landlock = Landlock(strict=False)
            # The dynamic linker's share: what extension modules link against.
            shared = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", f"{sys.base_prefix}/lib"]
            self._landlock.allow_read(*{os.path.realpath(p) for p in libraries + shared if os.path.isdir(p)})
            if os.path.exists("/etc/ld.so.cache"):
                self._landlock.add_path_rule("/etc/ld.so.cache", access=AccessFs.READ_FILE)
        self._allow_list = syscalls.allow_list(further_filter=not self.has_landlock)
        self._no_files = syscalls.no_files()

    @property
    def has_landlock(self) -> bool:
        return self._landlock is not None

    def apply(self, folder: str) -> None:
        """Without Landlock, any file can still be read until `shut_files`."""
        kernel.drop_privileges()
        if self._landlock is not None:
            self._landlock.allow_read(folder).apply()
        self._allow_list.load()

    def shut_files(self) -> None:
        self._no_files.load()
