"""The system calls that a sandbox may make. Any other fails as if this kernel did not have it."""

import errno
import json
import mmap
import os
import socket
from functools import cache
from types import ModuleType

from lean_worker.errors import SetupError

# What ordinary programs use, under the names of both x86-64 and Arm. A call that Linux adds later is refused.
FILES = """
    access chdir chmod close close_range copy_file_range creat dup dup2 dup3 faccessat faccessat2 fadvise64 fallocate
    fchdir fchmod fchmodat fchown fcntl fdatasync flock fstat fstatfs fsync ftruncate getcwd getdents getdents64 ioctl
    link linkat lseek lstat mkdir mkdirat newfstatat open openat openat2 pipe pipe2 pread64 preadv pwrite64 pwritev read
    readlink readlinkat readv rename renameat renameat2 rmdir sendfile stat statfs statx symlink symlinkat truncate
    umask unlink unlinkat utimensat write writev
"""
MEMORY = "brk madvise membarrier mincore mprotect mremap msync munmap"
PROCESSES = """
    arch_prctl capget execve exit exit_group fork futex get_robust_list getcpu getegid geteuid getgid getgroups getpgid
    getpgrp getpid getppid getpriority getrandom getresgid getresuid getrlimit getrusage getsid gettid getuid prctl
    prlimit64 rseq sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getparam sched_getscheduler
    sched_yield set_robust_list set_tid_address setpgid setpriority setrlimit setsid sysinfo uname vfork wait4 waitid
"""
SIGNALS = """
    kill pause restart_syscall rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait
    sigaltstack tgkill tkill
"""
WAITING = """
    alarm clock_getres clock_gettime clock_nanosleep epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2
    epoll_wait eventfd eventfd2 getitimer gettimeofday nanosleep poll ppoll pselect6 select setitimer time times
"""
SOCKETS = """
    accept accept4 bind connect getpeername getsockname getsockopt listen recvfrom recvmsg sendmsg sendto setsockopt
    shutdown
"""
ALLOWED = " ".join((FILES, MEMORY, PROCESSES, SIGNALS, WAITING, SOCKETS)).split()

NEW_NAMESPACES = 0x7E020000
"""Every CLONE_NEW… flag. `clone3` hides its flags from a filter, so it is refused, and the C library uses `clone`."""

# Each is a call, an argument's position, a mask, and what the masked argument must be.
ALLOWED_IF = [
    ("clone", 0, NEW_NAMESPACES, 0),
    # Shared memory can outlive its mapping, and would then count for no process. So it is a scratch file or nothing.
    ("mmap", 3, mmap.MAP_SHARED, 0),
    ("mmap", 3, mmap.MAP_ANONYMOUS, 0),
    # The families that a network namespace closes in.
    *(
        (call, 0, 0xFFFFFFFF, int(family))
        for call in ("socket", "socketpair")
        for family in (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6)
    ),
]

PROBED = """
    add_key bpf clone clone3 fsopen io_uring_setup keyctl memfd_create mmap mount move_mount msgget perf_event_open
    pivot_root process_vm_readv ptrace request_key setns shmget socket unshare userfaultfd
""".split()  # noqa: SIM905
"""The self-test makes each with every bit of its arguments set, and expects `REFUSAL`."""

REFUSAL = errno.ENOSYS


@cache
def compiled() -> bytes:
    """For bubblewrap."""
    seccomp = _libseccomp()
    rules = seccomp.SyscallFilter(seccomp.ERRNO(REFUSAL))
    for call in ALLOWED:
        if number(call) >= 0:  # this processor has it
            rules.add_rule(seccomp.ALLOW, call)
    for call, position, mask, value in ALLOWED_IF:
        rules.add_rule(seccomp.ALLOW, call, seccomp.Arg(position, seccomp.MASKED_EQ, mask, value))
    with os.fdopen(os.memfd_create("filter"), "w+b") as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def profile() -> str:
    """For Docker and Podman."""
    rules: list[dict[str, object]] = [{"names": ALLOWED, "action": "SCMP_ACT_ALLOW"}]
    for call, position, mask, value in ALLOWED_IF:
        condition = {"index": position, "op": "SCMP_CMP_MASKED_EQ", "value": mask, "valueTwo": value}
        rules.append({"names": [call], "action": "SCMP_ACT_ALLOW", "args": [condition]})
    return json.dumps({"defaultAction": "SCMP_ACT_ERRNO", "defaultErrnoRet": REFUSAL, "syscalls": rules})


def number(call: str) -> int:
    seccomp = _libseccomp()
    return int(seccomp.resolve_syscall(seccomp.Arch.NATIVE, call))


def _libseccomp() -> ModuleType:
    try:
        import pyseccomp  # loads the host's library, which a web server alone does not need
    except RuntimeError as fault:
        raise SetupError("The sandbox needs libseccomp: run `sudo apt install libseccomp2`.") from fault
    module: ModuleType = pyseccomp
    return module
