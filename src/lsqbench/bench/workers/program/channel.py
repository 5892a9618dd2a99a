"""Requests and replies: lines of JSON on what were standard input and output."""

import json
import os
import sys
from collections.abc import Collection
from typing import Any

from .waiting import may_have_children
from .watching import Reply


class Channel:
    def __init__(self) -> None:
        # The solver gets an empty standard input, and its printing goes to the log with standard error.
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def serve(self, session: Any, until: Collection[str] = ()) -> dict[str, Any]:
        """Answer each request with the session's method of that name. One in `until` is returned unanswered."""
        for line in self._requests:
            request = json.loads(line)
            if request["do"] in until:
                return dict(request)
            try:
                reply = getattr(session, request.pop("do"))(**request)
            except Exception as error:
                reply = _described(error)
            self.send(reply)
        os._exit(0)  # the parent has gone

    def send(self, reply: Reply) -> None:
        sys.stdout.flush()
        print(json.dumps(reply | {"has_children": may_have_children()}, default=str), file=self._replies, flush=True)


def _described(error: Exception) -> Reply:
    return {
        "error": str(error)[:500],
        "kinds": [kind.__name__ for kind in type(error).__mro__],
        "wanted": getattr(error, "wanted", ""),
        "candidates": getattr(error, "candidates", []),
        "module": error.name if isinstance(error, ModuleNotFoundError) else None,
    }
