"""Letting a client finish sending, so that it can read why it was refused.

Most clients send a whole body before they read. Closing on them resets the connection, and
the reply is lost.
"""

import asyncio
from contextlib import suppress

from starlette.types import Message, Receive, Send

from skuway.product import limits

PAUSE_SECONDS = 2
LONGEST_SECONDS = 60


class Lingering:
    """Sends a refusal at once, and ends it only after the rest of the body has been discarded."""

    def __init__(self, stated_bytes: int, receive: Receive, send: Send) -> None:
        self._receive = receive
        self._send = send
        # A small body fits in the socket's buffers.
        self._is_body_coming = stated_bytes > limits.FORM_BYTES
        self._is_refusal = False

    async def receive(self) -> Message:
        message = await self._receive()
        self._is_body_coming = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._is_refusal = message["status"] >= 300
        elif self._is_refusal and self._is_body_coming and not message.get("more_body"):
            await self._send({**message, "more_body": True})
            await self._discard_body()
            message = {"type": "http.response.body"}
        await self._send(message)

    async def _discard_body(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_SECONDS):
                while self._is_body_coming:
                    await asyncio.wait_for(self.receive(), PAUSE_SECONDS)
