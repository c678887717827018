"""The seccomp filters: which system calls a bot may make. Any other fails with EPERM."""

import errno
import fcntl
import mmap
import os
import signal
import struct
import termios
from functools import cache

import pyseccomp as seccomp

from mules_league.sandbox import kernel

Rule = tuple[object, ...]

# Names that this processor lacks, such as `open` on Arm, are passed over by libseccomp.
_HARMLESS = """
    read readv pread64 write writev lseek close dup dup2 dup3 fstat getdents64 getcwd
    select pselect6 poll ppoll brk munmap mremap mprotect
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack pause restart_syscall
    alarm setitimer getitimer nanosleep gettimeofday time times getrusage getrlimit sched_yield
    getpid gettid getppid getuid geteuid getgid getegid getrandom uname sysinfo exit exit_group
"""
_LOOKS_AT_PATHS = "stat lstat newfstatat statx access faccessat faccessat2 chdir"
_TO_SERVE = "recvmsg sendto wait4 tgkill set_robust_list close_range capset seccomp landlock_restrict_self"
_NOT_PLAIN_READING = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC | os.O_PATH | (os.O_TMPFILE & ~os.O_DIRECTORY)
_NEGATIVE = 0x8000_0000  # the ids of other processes' clocks, and of groups of processes
_PRIVATE_FUTEX_WAIT_OR_WAKE = (128, 129, 137)
_MAP_GROWSDOWN = 0x100
_FORK_FLAGS = 0x0120_00FF  # CLONE_CHILD_SETTID, CLONE_CHILD_CLEARTID and the signal: no thread and no namespace
_OWN_PID = 0x7ABC_DEF1  # stands in for the bot's, so that one compiled filter serves every fork
_REFUSE, _PRETEND = seccomp.ERRNO(errno.EPERM), seccomp.ERRNO(0)


def for_bot(pid: int, *, further_filter: bool) -> bytes:
    """Compute, use open descriptors, and open files to read. Which files is Landlock's business."""
    return _for_any_bot(further_filter).replace(struct.pack("I", _OWN_PID), struct.pack("I", pid))


@cache
def _for_any_bot(further_filter: bool) -> bytes:
    # Any signal to itself but SIGKILL, which would pass for the system's doing.
    bits = [1 << place for place in range(7)]
    return _allow_list(
        ("prlimit64", _is(0, 0), _is(2, 0)),  # to read its own limits
        *[("kill", _is(0, _OWN_PID), _masked(1, bit, bit & ~signal.SIGKILL)) for bit in bits],
        *[("tgkill", _is(0, _OWN_PID), _masked(2, bit, bit & ~signal.SIGKILL)) for bit in bits],
        *[("seccomp",)] * further_filter,
    )


@cache
def for_server() -> bytes:
    """What a bot may do, and what it takes to fork, confine and end one."""
    return _allow_list(
        ("prlimit64", _is(0, 0)),
        ("clone", _masked(0, 0xFFFF_FFFF & ~_FORK_FLAGS)),
        ("kill", _masked(0, _NEGATIVE)),
        *[("prctl", _is(0, option)) for option in kernel.PRCTL_OPTIONS],
        *[(name,) for name in _TO_SERVE.split()],
    )


@cache
def no_files() -> bytes:
    """Goes on top of the allow-list where the kernel has no Landlock."""
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in f"open openat seccomp {_LOOKS_AT_PATHS}".split():
        rules.add_rule(_REFUSE, name)
    return _compiled(rules)


def _allow_list(*further: Rule) -> bytes:
    allowed: list[Rule] = [(name,) for name in f"{_HARMLESS} {_LOOKS_AT_PATHS}".split()]
    allowed += [
        ("open", _masked(1, _NOT_PLAIN_READING)),
        ("openat", _masked(2, _NOT_PLAIN_READING)),
        # Memory that is shared, or that passes for stack, would escape the memory limit. No file is open for writing.
        ("mmap", _masked(3, mmap.MAP_SHARED | _MAP_GROWSDOWN)),
        ("mmap", _masked(3, mmap.MAP_ANONYMOUS | _MAP_GROWSDOWN)),
        ("madvise", _is(2, mmap.MADV_DONTNEED)),
        ("ioctl", _is(1, termios.FIOCLEX)),
        ("sched_getaffinity", _is(0, 0)),
        *[(name, _masked(0, _NEGATIVE)) for name in ("clock_gettime", "clock_getres", "clock_nanosleep")],
        *[("futex", _masked(1, 0xFF, operation)) for operation in _PRIVATE_FUTEX_WAIT_OR_WAKE],
        *[("fcntl", _is(1, use)) for use in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC)],
    ]
    rules = seccomp.SyscallFilter(_REFUSE)
    for rule in (*allowed, *further):
        rules.add_rule(seccomp.ALLOW, *rule)
    # SQLite locks even what it only reads. A real lock would be a signal to other processes.
    rules.add_rule(_PRETEND, "fcntl", _is(1, fcntl.F_SETLK))
    return _compiled(rules)


def _compiled(rules: seccomp.SyscallFilter) -> bytes:
    out, into = os.pipe()
    with open(out, "rb") as code:
        with open(into, "wb") as file:
            rules.export_bpf(file)
        return kernel.packed_filter(seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp"), code.read())


def _is(argument: int, value: int) -> seccomp.Arg:
    return seccomp.Arg(argument, seccomp.EQ, value)


def _masked(argument: int, mask: int, value: int = 0) -> seccomp.Arg:
    return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)
