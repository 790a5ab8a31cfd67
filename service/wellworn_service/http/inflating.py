"""Bodies that are sent compressed, as `Content-Encoding` says."""

import zlib
from collections.abc import Iterator

from wellworn.errors import MalformedError

ENCODINGS = ("gzip", "x-gzip", "deflate")
_WITH_EITHER_HEADER = zlib.MAX_WBITS | 32
_PIECE_BYTES = 256 * 1024


class Inflater:
    """Inflates one body as its parts arrive. A byte can become a thousand, so the result comes in small pieces."""

    def __init__(self) -> None:
        self._stream = zlib.decompressobj(_WITH_EITHER_HEADER)

    def pieces(self, part: bytes, is_last: bool) -> Iterator[bytes]:
        while part:
            if self._stream.eof:  # Several gzip streams in a row are one body.
                self._stream = zlib.decompressobj(_WITH_EITHER_HEADER)
            try:
                yield self._stream.decompress(part, _PIECE_BYTES)
            except zlib.error as error:
                raise MalformedError(f"the body is not compressed as Content-Encoding says: {error}") from None
            part = self._stream.unused_data if self._stream.eof else self._stream.unconsumed_tail
        if is_last and not self._stream.eof:
            raise MalformedError("the compressed body is cut short")
