"""Saying why a download failed, and what to do about it."""

import errno
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path

NOT_THE_FILE = (
    "What arrived is not the published file, so it has been deleted. If this network has a page to sign in at, sign in "
    "and try again."
)
_NO_ROOM = errno.ENOSPC, errno.EDQUOT


def explain(error: BaseException, host: str, folder: Path) -> str:
    """The HTTP clients wrap what went wrong in errors of their own, so this looks through the whole chain."""
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, OSError) and cause.errno in _NO_ROOM:
            return f"The disk that holds {folder} is full. Make some room there, and try again."
    if _is_about_a_file(error):
        return f"It cannot be saved in {folder}. Check that this is a folder in which you may write."
    for cause in causes:
        status = getattr(getattr(cause, "response", None), "status_code", 0)
        if status >= HTTPStatus.BAD_REQUEST:
            return _explain_status(status, host)
    return (
        f"There is no connection to {host}, or it broke off. This computer may be offline, or behind a firewall. "
        "Check the connection, and try again."
    )


def _is_about_a_file(error: BaseException) -> bool:
    """A socket's errors name no file. One may lack permission too, but the clients never let that out unwrapped."""
    return isinstance(error, PermissionError) or (isinstance(error, OSError) and error.filename is not None)


def _explain_status(status: int, host: str) -> str:
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        return (
            f"{host} says that the file is not there (HTTP {status}). Look for it on that site, as it may have moved."
        )
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return f"{host} has had too many requests from this network (HTTP {status}). Try again in a few minutes."
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return f"{host} has a fault of its own (HTTP {status}). Try again later."
    return f"{host}, or a proxy on the way to it, refused the download (HTTP {status}). A web browser may be let in."


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
