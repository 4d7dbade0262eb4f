"""The stand-in kubelet's side of `kubectl exec`: a WebSocket whose messages each start with a channel's number."""

import asyncio
import base64
import hashlib
import json
import struct
from asyncio import StreamReader, StreamWriter
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator
from contextlib import closing, suppress

PROTOCOL = "v5.channel.k8s.io"
STDIN, STDOUT, STDERR, STATUS, END_OF_CHANNEL = 0, 1, 2, 3, 255

# From RFC 6455.
HANDSHAKE_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
BINARY, CLOSE, PING, PONG, FINAL = 0x2, 0x8, 0x9, 0xA, 0x80
NORMAL_CLOSURE = struct.pack("!H", 1000)


class Channels:
    def __init__(self, reader: StreamReader, writer: StreamWriter, key: str) -> None:
        self._reader, self._writer = reader, writer
        accept = base64.b64encode(hashlib.sha1((key + HANDSHAKE_SUFFIX).encode()).digest()).decode()
        writer.write("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                     f"Sec-WebSocket-Accept: {accept}\r\nSec-WebSocket-Protocol: {PROTOCOL}\r\n\r\n".encode())

    async def send(self, channel: int, data: bytes) -> None:
        """Drops the data if the client has gone."""
        self._write(BINARY, bytes([channel]) + data)
        with suppress(OSError):
            await self._writer.drain()

    def close(self) -> None:
        self._write(CLOSE, NORMAL_CLOSURE)

    async def messages(self) -> AsyncIterator[bytes]:
        message = b""
        with suppress(OSError, asyncio.IncompleteReadError):
            while True:
                head, payload = await self._read()
                kind = head & 0xF
                if kind == CLOSE:
                    return
                if kind == PING:
                    self._write(PONG, payload)
                elif kind != PONG:
                    message += payload
                    if head & FINAL:
                        yield message
                        message = b""

    async def _read(self) -> tuple[int, bytes]:
        head, size = await self._reader.readexactly(2)
        size &= 0x7F
        if size >= 126:
            size = int.from_bytes(await self._reader.readexactly(2 if size == 126 else 8), "big")
        mask = (await self._reader.readexactly(4) * (size // 4 + 1))[:size]
        # As one large number, since Python is slow byte by byte.
        payload = int.from_bytes(await self._reader.readexactly(size), "little") ^ int.from_bytes(mask, "little")
        return head, payload.to_bytes(size, "little")

    def _write(self, kind: int, payload: bytes) -> None:
        size = len(payload)
        length = (bytes([size]) if size < 126 else
                  struct.pack("!BH", 126, size) if size < 65536 else struct.pack("!BQ", 127, size))
        if not self._writer.is_closing():
            self._writer.write(bytes([FINAL | kind]) + length + payload)


async def execute(channels: Channels, command: list[str], environment: dict[str, str], wanted: set[str]) -> None:
    """As with a real kubelet, the command outlives a client that goes away, and only sees its input end."""
    process = await asyncio.create_subprocess_exec(*command, env=environment, start_new_session=True,
                                                   stdin=PIPE, stdout=PIPE, stderr=PIPE)
    assert process.stdin and process.stdout and process.stderr
    if "input" not in wanted:
        process.stdin.close()
    feeding = asyncio.create_task(feed(channels, process.stdin))
    await asyncio.gather(forward(process.stdout, channels, STDOUT, "output" in wanted),
                         forward(process.stderr, channels, STDERR, "error" in wanted))
    process.stdin.close()
    code = await process.wait()
    await channels.send(STATUS, status_of(128 - code if code < 0 else code))
    channels.close()
    # To hang up with input unread would reset the connection, and lose output that is under way.
    await feeding


async def feed(channels: Channels, stdin: StreamWriter) -> None:
    with closing(stdin):
        async for message in channels.messages():
            if message == bytes([END_OF_CHANNEL, STDIN]):
                stdin.close()
            elif message[:1] == bytes([STDIN]) and not stdin.is_closing():
                stdin.write(message[1:])
                with suppress(OSError):
                    await stdin.drain()


async def forward(output: StreamReader, channels: Channels, channel: int, is_wanted: bool) -> None:
    while data := await output.read(1 << 18):
        if is_wanted:
            await channels.send(channel, data)


def status_of(code: int) -> bytes:
    failure = {"status": "Failure", "reason": "NonZeroExitCode",
               "message": f"command terminated with non-zero exit code: {code}",
               "details": {"causes": [{"reason": "ExitCode", "message": str(code)}]}}
    return json.dumps(failure if code else {"status": "Success"}).encode()
