"""The seccomp filters: which system calls a bot may make. Any other fails with EPERM."""

import ctypes
import errno
import fcntl
import mmap
import os
import struct
import termios

import pyseccomp as seccomp

from mules_league.sandbox import kernel

# Names that this processor lacks, such as `open` on Arm, are passed over by libseccomp.
_HARMLESS = """
    read readv pread64 write writev lseek close dup dup2 dup3 fstat getdents64 getcwd
    select pselect6 poll ppoll brk munmap mremap mprotect
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack pause restart_syscall
    alarm setitimer getitimer nanosleep gettimeofday time times getrusage getrlimit sched_yield
    getpid gettid getppid getuid geteuid getgid getegid getrandom uname sysinfo exit exit_group
"""
_LOOKS_AT_PATHS = "stat lstat newfstatat statx access faccessat faccessat2 chdir"
_NOT_PLAIN_READING = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC | os.O_PATH | (os.O_TMPFILE & ~os.O_DIRECTORY)
_NEGATIVE = 0x8000_0000  # the ids of other processes' clocks
_PRIVATE_FUTEX_WAIT_OR_WAKE = (128, 129, 137)
_OWN_PID = 0x7ABC_DEF1  # stands in for the bot's, so that one compiled filter serves every fork
_SET_MODE_FILTER, _ALL_THREADS = 1, 1
_REFUSE = seccomp.ERRNO(errno.EPERM)


class Filter:
    """A compiled filter. Compiling takes longer than a fork, so the server does it once."""

    def __init__(self, rules: seccomp.SyscallFilter) -> None:
        with open(os.memfd_create("filter"), "w+b") as file:
            rules.export_bpf(file)
            file.seek(0)
            self._code = file.read()
        self._syscall = seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp")

    def load(self) -> None:
        code = self._code.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
        program = _Program(len(code) // 8, code)
        kernel.call("syscall", self._syscall, _SET_MODE_FILTER, _ALL_THREADS, ctypes.byref(program))


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))


def _is(argument: int, value: int) -> seccomp.Arg:
    return seccomp.Arg(argument, seccomp.EQ, value)


def _masked(argument: int, mask: int, value: int = 0) -> seccomp.Arg:
    return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)


def allow_list(*, further_filter: bool) -> Filter:
    """Compute, use open descriptors, and open files to read. Which files is Landlock's business."""
    allowed: list[tuple[object, ...]] = [(name,) for name in f"{_HARMLESS} {_LOOKS_AT_PATHS}".split()]
    allowed += [
        ("open", _masked(1, _NOT_PLAIN_READING)),
        ("openat", _masked(2, _NOT_PLAIN_READING)),
        ("mmap", _masked(3, mmap.MAP_SHARED)),  # shared memory would escape the memory limit
        ("madvise", _is(2, mmap.MADV_DONTNEED)),
        ("ioctl", _is(1, termios.FIOCLEX)),
        ("prlimit64", _is(0, 0), _is(2, 0)),  # to read its own limits
        ("sched_getaffinity", _is(0, 0)),
        ("kill", _is(0, _OWN_PID)),
        ("tgkill", _is(0, _OWN_PID)),
        *[(name, _masked(0, _NEGATIVE)) for name in ("clock_gettime", "clock_getres", "clock_nanosleep")],
        *[("futex", _masked(1, 0xFF, operation)) for operation in _PRIVATE_FUTEX_WAIT_OR_WAKE],
        *[("fcntl", _is(1, use)) for use in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC)],
    ]
    if further_filter:
        allowed.append(("seccomp",))
    rules = seccomp.SyscallFilter(_REFUSE)
    for rule in allowed:
        rules.add_rule(seccomp.ALLOW, *rule)
    return Filter(rules)


def no_files() -> Filter:
    """Goes on top of the allow-list where the kernel has no Landlock."""
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in f"open openat seccomp {_LOOKS_AT_PATHS}".split():
        rules.add_rule(_REFUSE, name)
    return Filter(rules)
