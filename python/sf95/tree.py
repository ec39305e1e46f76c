"""Some of the caller's files, with the folders and links on the way to them, to be laid out elsewhere.

No path is tidied: after a link, .. does not lead back, and x/../a needs the folder x.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path


def below(root: str, name: str) -> str:
    """What a name becomes once the tree lies below `root`."""
    return root + name if os.path.isabs(name) else name


@dataclass
class Tree:
    """Its keys are absolute, and pass through no link."""

    folders: set[str] = field(default_factory=set)
    links: dict[str, str] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict, repr=False)  # Dask prints large arguments

    def follow(self, name: str, here: str) -> str:
        """Notes the way from a folder to a name, and gives its end."""
        for part in Path(name).parts:
            parent, here = here, os.path.normpath(os.path.join(here, part))
            if here in self.links:
                here = os.path.realpath(here)
            elif os.path.islink(here):
                self.links[here] = os.readlink(here)
                here = self.follow(self.links[here], parent)
            elif os.path.isdir(here):
                self.folders.add(here)
        return here

    def add(self, name: str) -> None:
        """A file, or a folder with all that it holds. Raises OSError if that cannot be read."""
        pending, seen = [self.follow(name, os.getcwd())], set()
        while pending:
            path = pending.pop()
            if path in seen or path in self.files:
                continue
            seen.add(path)
            if os.path.isdir(path):
                ends = [self.follow(each, path) for each in os.listdir(path)]
                pending += filter(os.path.exists, ends)
            else:
                self.files[path] = Path(path).read_bytes()

    def lay_out(self, root: str) -> None:
        for folder in self.folders:
            os.makedirs(root + folder, exist_ok=True)
        for path, content in self.files.items():
            Path(root + path).write_bytes(content)
        for path, target in self.links.items():
            os.symlink(below(root, target), root + path)
