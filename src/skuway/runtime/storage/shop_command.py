"""Running `bin/magento` through `shop.command`."""

import os
import shlex
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skuway.product.message import Message
from skuway.product.secrets import without_passwords

LONGEST_SECONDS = 120
SHOWN_CHARACTERS = 300


class CommandFailed(ConnectionError):
    """A job waits and tries again, since the command often reaches another machine."""


@dataclass(frozen=True)
class ShopCommand:
    program: tuple[str, ...]
    folder: Path

    def run(self, arguments: Sequence[str]) -> str:
        """Run it without a shell, and return its standard output."""
        what = shlex.join(arguments)
        try:
            process = subprocess.Popen(
                [*self.program, *arguments],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise CommandFailed(
                Message("shop.command cannot start: %(error)s", error=error)
            ) from None

        with process:
            try:
                output, errors = process.communicate(timeout=LONGEST_SECONDS)
            except subprocess.TimeoutExpired:
                cause = Message(
                    "shop.command did not finish %(what)s in %(longest_seconds)s seconds.",
                    what=what,
                    longest_seconds=LONGEST_SECONDS,
                )
                raise CommandFailed(cause) from None
            finally:
                if process.returncode is None:
                    # The whole group, since the command is often a script around PHP.
                    os.killpg(process.pid, signal.SIGKILL)

        if process.returncode:
            # Magento prints its error last on either stream. Earlier lines may hold settings.
            last_line = output.strip().rpartition("\n")[2]
            said = without_passwords(" ".join((errors.strip() or last_line).split()))
            raise CommandFailed(
                Message(
                    "shop.command ended %(what)s with status %(returncode)s: %(said)s",
                    what=what,
                    returncode=process.returncode,
                    said=said[:SHOWN_CHARACTERS],
                )
            )
        return output
