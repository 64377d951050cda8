"""What surrounds a reader's refusal: the source's name before it, and its columns after it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from peermap.core.errors import InputError
from peermap.data.readers.columns import Roles


class NoRowsError(InputError):
    """A file holds no data, so a folder can be read without it."""


def describe(source: object) -> str:
    """What to call a source in messages."""
    if isinstance(source, str | os.PathLike):
        return str(source)
    return f"the {type(source).__name__}"


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of the source, if it has one, before any complaint about it."""
    try:
        yield
    except InputError as error:
        if not describe(source):
            raise
        raise type(error)(f"{describe(source)}: {error}") from None


@contextmanager
def showing(roles: Roles) -> Iterator[None]:
    """End any refusal with the columns found and their roles, which is often its real cause."""
    try:
        yield
    except InputError as error:
        if not any(roles.names):
            raise
        raise type(error)(f"{error} {roles}.") from None
