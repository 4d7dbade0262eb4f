"""The stand-in kubelet's container: namespaces around a private, writable layer over the machine's root.

`start` runs this file as the first process of a PID namespace, where it builds the root and becomes the Pod's command.
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
import warnings  # noqa: F401 (os.execvpe imports it, by when Python's own folder may be hidden)
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NoReturn

# From linux/sched.h and linux/mount.h.
CLONE_NEWNS, CLONE_NEWUTS, CLONE_NEWPID = 0x20000, 0x4000000, 0x20000000
MS_RDONLY, MS_REMOUNT, MS_BIND, MS_REC, MS_PRIVATE = 0x1, 0x20, 0x1000, 0x4000, 0x40000
MNT_DETACH = 2

# Where the machine's root is while the volumes are mounted.
MACHINE = "/.machine"

libc = ctypes.CDLL(None, use_errno=True)


class StartError(Exception):
    """The command never ran."""


def start(plan: dict[str, Any]) -> subprocess.Popen[bytes]:
    """Returns the container's PID 1 once it runs the command. Both its outputs come out of `stdout`."""
    def spawn() -> subprocess.Popen[bytes]:
        check("unshare", libc.unshare(CLONE_NEWPID))
        return subprocess.Popen([sys.executable, "-IS", __file__], start_new_session=True,
                                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    # The new namespace takes all later children of the thread that made it.
    with ThreadPoolExecutor(1) as thread:
        process = thread.submit(spawn).result()
    assert process.stdin and process.stderr
    with process.stdin:
        process.stdin.write(json.dumps(plan).encode())
    with process.stderr:
        complaint = process.stderr.read()
    if complaint:
        process.wait()
        raise StartError(complaint.decode(errors="replace").strip())
    return process


def check(what: str, result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), what)


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    if not os.path.exists(target):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if flags & MS_BIND and not os.path.isdir(source):
            Path(target).touch()
        else:
            os.mkdir(target)
    check(target, libc.mount(os.fsencode(source), os.fsencode(target), kind.encode(), ctypes.c_ulong(flags),
                             options.encode()))


def bind(source: str, target: str, read_only: bool = False) -> None:
    mount(MACHINE + source, target, flags=MS_BIND | MS_REC)
    if read_only:
        mount("", target, flags=MS_BIND | MS_REMOUNT | MS_RDONLY)


def enter_layer(folder: str) -> None:
    mount("", "/", flags=MS_REC | MS_PRIVATE)
    mount("layer", folder, "tmpfs")
    os.chdir(folder)
    for name in "upper", "work", "root":
        os.mkdir(name)
    mount("image", "root", "overlay", options="lowerdir=/,upperdir=upper,workdir=work")
    os.mkdir("root" + MACHINE)
    check("pivot_root", libc.pivot_root(b"root", b"root" + MACHINE.encode()))
    os.chdir("/")


def mount_system() -> None:
    mount("proc", "/proc", "proc")
    mount("sysfs", "/sys", "sysfs", MS_RDONLY)
    mount("dev", "/dev", "tmpfs", options="mode=755")
    mount("shm", "/dev/shm", "tmpfs", options="size=64m")
    for device in "null", "zero", "full", "random", "urandom", "tty":
        bind(f"/dev/{device}", f"/dev/{device}")
    for name, link in ("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2"):
        os.symlink(f"/proc/self/fd{link}", f"/dev/{name}")


def become(plan: dict[str, Any]) -> NoReturn:
    # Links are followed here, where they still lead to the machine's files.
    mounts = [(os.path.realpath(source), target, read_only) for source, target, read_only in plan["mounts"]]
    names = Path("/etc/nsswitch.conf").read_text()
    check("unshare", libc.unshare(CLONE_NEWNS | CLONE_NEWUTS))
    check("sethostname", libc.sethostname(plan["hostname"].encode(), len(plan["hostname"])))
    enter_layer(plan["layer"])
    mount_system()
    Path("/etc/hosts").write_text(plan["hosts"])
    Path("/etc/nsswitch.conf").write_text(names)
    for path in plan["hidden"]:
        if os.path.isdir(path):
            mount("hidden", path, "tmpfs")
        else:
            Path(path).unlink(missing_ok=True)
    for source, target, read_only in mounts:
        bind(source, target, read_only)
    check("umount", libc.umount2(MACHINE.encode(), MNT_DETACH))
    os.rmdir(MACHINE)
    os.makedirs(plan["directory"], exist_ok=True)
    os.chdir(plan["directory"])
    os.dup2(os.open("/dev/null", os.O_RDONLY), 0)
    os.dup2(1, 2)
    for number in signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGQUIT:
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(plan["command"][0], plan["command"], plan["environment"])
    except FileNotFoundError:
        raise StartError(f'exec: "{plan["command"][0]}": executable file not found in $PATH') from None


if __name__ == "__main__":
    # This copy closes on exec, which tells `start` that all went well.
    complaints = os.dup(2)
    try:
        become(json.load(sys.stdin))
    except Exception as error:
        os.write(complaints, f"unable to start container process: {error}".encode())
        sys.exit(128)
