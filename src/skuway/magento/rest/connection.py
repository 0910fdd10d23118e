"""Signed HTTP to Magento's REST API, and the errors that it answers with."""

import re
from typing import Any
from urllib.parse import unquote

import httpx
from msgspec import DecodeError, Struct
from oauthlib import oauth1

from skuway.product.encoding import from_json


class ErrorReply(Struct):
    message: str
    parameters: dict[str, object] | list[object] = []

    def __str__(self) -> str:
        """Magento leaves it to the client to fill the placeholders."""
        values = self.parameters
        if isinstance(values, list):
            # The lists of prices give names in the message, and their values without names.
            names = list(dict.fromkeys(re.findall(r"%(\w+)", self.message)))
            if all(map(str.isdecimal, names)):
                names = [str(number) for number in range(1, len(values) + 1)]
            values = dict(zip(names, values, strict=False))
        return re.sub(r"%(\w+)", lambda found: str(values.get(found[1], found[0])), self.message)


def error_reply(response: httpx.Response) -> ErrorReply:
    try:
        return from_json(response.content, ErrorReply)
    except DecodeError:
        return ErrorReply(f"{response.reason_phrase}.")


def connect(
    url: str, token: str, token_secret: str = "", consumer_key: str = "", consumer_secret: str = ""
) -> httpx.Client:
    """With all four keys, requests are signed. A token alone is sent as a bearer token."""
    signer = oauth1.Client(
        consumer_key, consumer_secret, token, token_secret, signature_method="HMAC-SHA256"
    )

    def authorize(request: httpx.Request) -> httpx.Request:
        if consumer_key:
            # Magento signs the method and the URL, and no JSON body.
            method: Any = request.method
            _, headers, _ = signer.sign(_as_magento_signs(request.url), method)
            request.headers["Authorization"] = headers["Authorization"]
        else:
            request.headers["Authorization"] = f"Bearer {token}"
        return request

    return httpx.Client(
        base_url=f"{url.rstrip('/')}/rest/",
        headers={"Content-Type": "application/json"},
        auth=authorize,
        timeout=httpx.Timeout(120, connect=10),
    )


def _as_magento_signs(url: httpx.URL) -> str:
    """Magento decodes some characters of the path first, such as the slash in a SKU."""
    path, mark, query = str(url.copy_with(userinfo=b"")).partition("?")
    path = re.sub("%(2[46BCF]|3[ABD]|40|25(?=[0-9A-Fa-f]{2}))", lambda one: unquote(one[0]), path)
    return path + mark + query
