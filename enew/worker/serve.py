"""The worker's loop: a request a line, a reply a line."""

from __future__ import annotations

import json
import os

from .host import Host
from .wire import decode, encode


def serve() -> None:
    # The protocol gets its own descriptors, so that not even a C library can print into it.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    host = Host()
    for line in requests:
        request = decode(json.loads(line), attached=requests)
        reply = {"id": request["id"], **encode(host.handle(request), packed=True)}
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()
    os._exit(0)
