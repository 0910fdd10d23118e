"""New files and folders get the permissions of their parent folder, whatever the umask.

A web server or a supplier's account that can read a folder must be able to read what we add.
"""

import stat


def inherited_mode(parent_mode: int, *, is_folder: bool) -> int:
    # In a sticky folder such as /tmp, anyone may add files, but not change those of others.
    mode = parent_mode & (0o2755 if parent_mode & stat.S_ISVTX else 0o2777)
    return mode | stat.S_IRWXU if is_folder else mode & 0o666
