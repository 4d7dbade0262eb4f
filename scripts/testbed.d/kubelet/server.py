"""The stand-in kubelet's HTTPS server, to which the API server passes `kubectl logs` and `kubectl exec`."""

import asyncio
import shutil
import ssl
from asyncio import StreamReader, StreamWriter
from contextlib import closing, suppress
from urllib.parse import parse_qs, urlsplit

from cluster import Node
from pod import Pod
from remote_command import PROTOCOL, Channels, execute

PORT = 10250

Query = dict[str, list[str]]


async def listen(node: Node, pods: dict[str, Pod]) -> asyncio.Server:
    async def serve(reader: StreamReader, writer: StreamWriter) -> None:
        with closing(writer), suppress(OSError, asyncio.IncompleteReadError):
            await answer(reader, writer, list(pods.values()))

    # Only the API server has a certificate to show.
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=node.keys / "cert.pem")
    tls.load_cert_chain(node.keys / "cert.pem", node.keys / "key.pem")
    tls.verify_mode = ssl.CERT_REQUIRED
    return await asyncio.start_server(serve, node.address, PORT, ssl=tls, limit=1 << 20)


async def answer(reader: StreamReader, writer: StreamWriter, pods: list[Pod]) -> None:
    request, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    url = urlsplit(request.split()[1])
    query = parse_qs(url.query, keep_blank_values=True)
    action, *names = url.path.split("/")[1:4]
    pod = next((pod for pod in pods if [pod.identity["namespace"], pod.identity["name"]] == names), None)
    if pod is None or action not in ("containerLogs", "exec"):
        respond(writer, "404 Not Found", f"the stand-in kubelet has no {url.path}")
    elif action == "containerLogs":
        await send_log(reader, writer, pod, query)
    elif pod.process is None or pod.ended:
        respond(writer, "500 Internal Server Error", f'container not found ("{pod.container["name"]}")')
    elif PROTOCOL not in headers.get("sec-websocket-protocol", "") or "tty" in query:
        respond(writer, "400 Bad Request", f"the stand-in kubelet speaks only {PROTOCOL}, with no terminal")
    else:
        enter = [shutil.which("nsenter") or "nsenter", f"--target={pod.process.pid}", "--pid", "--mount", "--uts",
                 "-W", pod.plan["directory"], "--"]
        channels = Channels(reader, writer, headers["sec-websocket-key"])
        await execute(channels, enter + query["command"], pod.plan["environment"], set(query))


def respond(writer: StreamWriter, status: str, text: str = "") -> None:
    writer.write(f"HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n{text}".encode())


async def send_log(reader: StreamReader, writer: StreamWriter, pod: Pod, query: Query) -> None:
    if not pod.log.exists():
        respond(writer, "400 Bad Request",
                f'container "{pod.container["name"]}" in pod "{pod.identity["name"]}" is waiting to start')
        return
    respond(writer, "200 OK")
    with pod.log.open("rb") as log:
        if "tailLines" in query:
            lines = log.readlines()
            writer.write(b"".join(lines[max(0, len(lines) - int(query["tailLines"][0])):]))
        while not reader.at_eof():
            is_all = pod.ended or query.get("follow") != ["true"]
            while data := log.read(65536):
                writer.write(data)
                await writer.drain()
            if is_all:
                return
            await asyncio.sleep(0.1)
