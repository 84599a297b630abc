"""The write guard's part in a Python driver: it stops plain file writes, and redirects those below an output.

Python imports a module of this name when it starts. It shares the scratch place with Overlay.scala.
"""

from __future__ import annotations

import builtins
import contextlib
import errno
import functools
import importlib.machinery
import importlib.util
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
MARKER_SUFFIX = ".gcbench-deleted"

# For each audit event, the positions of each path that it changes and of that path's dir_fd.
CHANGES: dict[str, list[tuple[int, int | None]]] = {
    "open": [(0, None)],
    "os.chmod": [(0, 2)],
    "os.chown": [(0, 3)],
    "os.link": [(1, 3)],
    "os.mkdir": [(0, 2)],
    "os.remove": [(0, 1)],
    "os.removexattr": [(0, None)],
    "os.rename": [(1, 3), (0, 2)],
    "os.rmdir": [(0, 1)],
    "os.setxattr": [(0, None)],
    "os.symlink": [(1, 2)],
    "os.truncate": [(0, None)],
    "os.utime": [(0, 3)],
    "shutil.rmtree": [(0, None)],
    "sqlite3.connect": [(0, None)],
}
REMOVALS = {"os.remove", "os.rmdir", "shutil.rmtree"}
# These act on a symbolic link itself, not on what it points to.
ON_LINKS = REMOVALS | {"os.rename", "os.symlink"}

real_open, real_lstat, real_listdir, real_mkdir = open, os.lstat, os.listdir, os.mkdir


def is_below(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_there(path: str) -> bool:
    """Asks the disk, where os.path would ask the overlay."""
    try:
        real_lstat(path)
    except OSError:
        return False
    return True


def absolute(path: object) -> str | None:
    """None for a file descriptor."""
    return os.path.abspath(os.fsdecode(path)) if isinstance(path, (str, bytes, os.PathLike)) else None


def local_path(location: str | None) -> str | None:
    """None for a location on another file system."""
    path = re.sub("^file:/+", "/", location or "")
    return os.path.normpath(path) if path.startswith("/") else None


def error(code: int, path: str) -> OSError:
    return OSError(code, os.strerror(code), path)


class Guard:
    def __init__(self, config: dict[str, Any]) -> None:
        self.record: str = config["record"]
        self.scratch = local_path(config["scratch"])
        folders = config["own"] + ([self.scratch] if self.scratch else [])
        self.own: list[str] = folders + [os.path.realpath(folder) for folder in folders]

    def looks_own(self, path: str) -> bool:
        return any(is_below(path, folder) for folder in self.own)

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in CHANGES or (event == "open" and not arguments[2] & WRITING_FLAGS):
            return
        for path_position, folder_position in CHANGES[event]:
            name = arguments[path_position]
            if event == "sqlite3.connect":
                name = sqlite_file(os.fsdecode(name))
            folder = None if folder_position is None else arguments[folder_position]
            if folder is not None and folder >= 0 and not isinstance(name, int):
                name = os.path.join(f"/proc/self/fd/{folder}", os.fsdecode(name))
                # Only Linux can tell which folder it is.
                name = os.path.realpath(os.path.dirname(name)) + "/" + os.path.basename(name)
            path = absolute(name)
            if path is not None:
                self.check(event, path)

    def check(self, event: str, path: str) -> None:
        if is_below(path, "/dev") or is_below(path, "/proc") or "__pycache__" in path.split("/"):
            return
        if event in ON_LINKS:
            resolved = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        else:
            resolved = os.path.realpath(path)
        fails_anyway = is_there(path) if event == "os.mkdir" else event in REMOVALS and not is_there(path)
        if self.looks_own(resolved) or fails_anyway:
            return
        # --output does not follow a link out of the trial's folders, and Python cannot write to a remote scratch.
        is_link = self.looks_own(path)
        output = None if is_link or self.scratch is None else path
        with real_open(self.record, "a") as record:
            record.write(json.dumps({"kind": "file", "target": resolved if is_link else path, "output": output}) + "\n")
        raise PermissionError(errno.EACCES, "gcbench stopped a write", path)


def sqlite_file(database: str) -> str | None:
    """The file that a connection could write."""
    if database in ("", ":memory:") or re.search(r"^file:(:memory:|.*[?&](mode=ro|mode=memory|immutable=1))", database):
        return None
    return unquote(re.sub(r"^file:(//)?|\?.*", "", database)) if database.startswith("file:") else database


class Entry:
    """What os.scandir yields below an output."""

    def __init__(self, folder: str, name: str) -> None:
        self.name, self.path = name, os.path.join(folder, name)

    def __fspath__(self) -> str:
        return self.path

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self.path) and (follow_symlinks or not self.is_symlink())

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self.path) and (follow_symlinks or not self.is_symlink())

    def is_symlink(self) -> bool:
        return os.path.islink(self.path)

    def is_junction(self) -> bool:
        return False

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)


class Entries(contextlib.AbstractContextManager):  # type: ignore[type-arg]
    """What os.scandir returns below an output."""

    def __init__(self, folder: str, names: list[str]) -> None:
        self.entries = (Entry(folder, name) for name in names)
        self.close = self.entries.close

    def __iter__(self) -> Iterator[Entry]:
        return self

    def __next__(self) -> Entry:
        return next(self.entries)

    def __exit__(self, *exception: object) -> None:
        self.close()


class Replacement(functools.partial):  # type: ignore[type-arg]
    """Stands in for a module's function.

    Unlike a plain function, a partial does not become a method where pathlib stores it in a class.
    """

    __name__: str

    def install(self, module: Any, name: str) -> None:
        functools.update_wrapper(self, getattr(module, name))
        self.__module__, self.__name__ = module.__name__, name
        setattr(module, name, self)

    def __reduce__(self) -> str:
        """A task that uses it gets the function of that name, since an executor does not have this module."""
        return self.__name__


class Overlay:
    """Shows the real files below the outputs as the job has left them. Overlay.scala describes the layout."""

    def __init__(self, guard: Guard, outputs: dict[str, str | None]) -> None:
        self.guard = guard
        self.copies = {path: copy for path, copy in outputs.items() if copy}
        tables = [re.sub("(/[^/]*=[^/]*)+$", "", path) for path in outputs]
        self.outputs = tables + [os.path.realpath(path) for path in tables]
        self.files, self.markers = f"{guard.scratch}/files/file/-", f"{guard.scratch}/_deleted/file/-"

    def covers(self, path: str) -> bool:
        """Also true of a missing folder above an output, which the job must be able to make."""
        is_inside = any(is_below(path, output) for output in self.outputs)
        is_above = any(is_below(output, path) for output in self.outputs)
        return (is_inside or (is_above and not is_there(path))) and not self.guard.looks_own(path)

    def original(self, path: str) -> str | None:
        """Where to read the real file, unless there is none or the job has deleted it."""
        parts = path.split("/")
        if any(is_there(self.markers + "/".join(parts[: end + 1]) + MARKER_SUFFIX) for end in range(1, len(parts))):
            return None
        for output, copy in self.copies.items():
            if is_below(path, output):
                path = copy + path[len(output) :]
                break
        return path if is_there(path) else None

    def to_read(self, path: str) -> str:
        written = self.files + path
        return written if is_there(written) else self.original(path) or written

    def to_write(self, path: str, keeps_content: bool) -> str:
        if not os.path.isdir(os.path.dirname(path)):
            raise error(errno.ENOENT, path)
        written, original = self.files + path, self.original(path)
        os.makedirs(os.path.dirname(written), exist_ok=True)
        if original and not is_there(written):
            if os.path.isdir(path):
                real_mkdir(written)
            elif keeps_content:
                with real_open(original, "rb") as source, real_open(written, "wb") as copy:
                    copy.writelines(source)
        return written

    def names(self, path: str) -> list[str]:
        folders = [folder for folder in (self.files + path, self.original(path)) if folder and is_there(folder)]
        if not folders:
            raise error(errno.ENOENT, path)
        names = {name for folder in folders for name in real_listdir(folder)}
        return sorted(name for name in names if is_there(self.to_read(f"{path}/{name}")))

    def make_folder(self, path: str) -> None:
        if os.path.lexists(path):
            raise error(errno.EEXIST, path)
        real_mkdir(self.to_write(path, keeps_content=False))

    def remove(self, path: str) -> None:
        """With all that is below it."""
        import shutil

        if not os.path.lexists(path):
            raise error(errno.ENOENT, path)
        if self.original(path):
            os.makedirs(os.path.dirname(self.markers + path), exist_ok=True)
            real_open(self.markers + path + MARKER_SUFFIX, "w").close()
        written = self.files + path
        if is_there(written):
            (shutil.rmtree if os.path.isdir(written) else os.remove)(written)

    def copy_tree(self, path: str) -> str:
        written = self.to_write(path, keeps_content=True)
        for name in self.names(path) if os.path.isdir(path) else []:
            self.copy_tree(f"{path}/{name}")
        return written

    def replace(self, module: Any, name: str, below_output: Callable[..., Any]) -> None:
        """`below_output` gets the real function, the absolute path, the path as given, and the other arguments."""
        real = getattr(module, name)

        def either(*arguments: Any, **named: Any) -> Any:
            path = absolute(arguments[0]) if arguments and named.get("dir_fd") is None else None
            if path is None or not self.covers(path):
                return real(*arguments, **named)
            return below_output(real, path, *arguments, **named)

        replacement = Replacement(either)
        replacement.install(module, name)
        for supporting in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if real in supporting:
                supporting.add(replacement)

    def install(self) -> None:
        import shutil

        def read(real: Any, path: str, _: Any, *rest: Any, **named: Any) -> Any:
            return real(self.to_read(path), *rest, **named)

        def change(real: Any, path: str, _: Any, *rest: Any, **named: Any) -> Any:
            return real(self.to_write(path, keeps_content=True), *rest, **named)

        def open_file(real: Any, path: str, _: Any, mode: str = "r", *rest: Any, **named: Any) -> Any:
            target = self.to_write(path, "w" not in mode) if set(mode) & set("wax+") else self.to_read(path)
            return real(target, mode, *rest, **named)

        def open_descriptor(real: Any, path: str, _: Any, flags: int, *rest: Any, **named: Any) -> Any:
            target = self.to_write(path, keeps_content=True) if flags & WRITING_FLAGS else self.to_read(path)
            return real(target, flags, *rest, **named)

        def remove_file(real: Any, path: str, *_: Any, **named: Any) -> None:
            if os.path.isdir(path) and not os.path.islink(path):
                raise error(errno.EISDIR, path)
            self.remove(path)

        def remove_folder(real: Any, path: str, *_: Any, **named: Any) -> None:
            if self.names(path):
                raise error(errno.ENOTEMPTY, path)
            self.remove(path)

        def remove_tree(real: Any, path: str, _: Any, ignore_errors: bool = False, *rest: Any, **named: Any) -> None:
            if os.path.lexists(path) or not ignore_errors:
                self.remove(path)

        for module, names, below_output in [
            (builtins, "open", open_file),
            (io, "open", open_file),
            (os, "open", open_descriptor),
            (os, "stat lstat access readlink" + (" listxattr getxattr" if hasattr(os, "listxattr") else ""), read),
            (os, "chmod utime truncate", change),
            (os, "listdir", lambda real, path, given: self.names(path)),
            (os, "scandir", lambda real, path, given: Entries(os.fsdecode(given), self.names(path))),
            (os, "mkdir", lambda real, path, *rest, **named: self.make_folder(path)),
            (os, "remove unlink", remove_file),
            (os, "rmdir", remove_folder),
            (shutil, "rmtree", remove_tree),
        ]:
            for name in names.split():
                self.replace(module, name, below_output)  # type: ignore[arg-type]
        for name in ("rename", "replace"):
            Replacement(self.rename, getattr(os, name)).install(os, name)
        with contextlib.suppress(ImportError):
            self.replace(importlib.import_module("sqlite3"), "connect", change)

    def rename(self, real: Callable[..., None], src: Any, dst: Any, **folders: Any) -> None:
        source, target = str(absolute(src)), str(absolute(dst))
        if any(folders.values()) or not (self.covers(source) or self.covers(target)):
            return real(src, dst, **folders)
        if not os.path.lexists(source):
            raise error(errno.ENOENT, source)
        if source == target:
            return None
        moved = self.copy_tree(source) if self.covers(source) else source
        if self.covers(target):
            if os.path.isdir(target) and self.names(target):
                raise error(errno.ENOTEMPTY, target)
            target = self.to_write(target, keeps_content=False)
        real(moved, target)
        if self.covers(source) and self.original(source):
            self.remove(source)
        return None


def start_guard() -> None:
    file = os.environ.get("GCBENCH_GUARD", "")
    if not os.path.isfile(file):
        return
    with open(file, encoding="utf-8") as text:
        config = json.load(text)
    guard = Guard(config)
    sys.addaudithook(guard.audit)
    paths = [(local_path(output.get("path")), output.get("copy")) for output in config["outputs"]]
    outputs = {path: copy for path, copy in paths if path}
    if outputs and guard.scratch:
        Overlay(guard, outputs).install()


def run_shadowed_module() -> None:
    """Python imports only the first sitecustomize on its path."""
    here = os.path.dirname(os.path.realpath(__file__))
    others = [folder for folder in sys.path if os.path.realpath(folder) != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec is not None and spec.loader is not None:
        module = importlib.util.module_from_spec(spec)
        sys.modules["sitecustomize"] = module
        spec.loader.exec_module(module)


start_guard()
run_shadowed_module()
