"""The other ends of a connection that the tests play themselves: an HTTP proxy, and a member that speaks raw frames."""

import contextlib
import socket
import ssl
import struct
import threading
from pathlib import Path

MESSAGE, HEARTBEAT, FAREWELL = range(3)
PATIENCE = 60


def frame(payload: bytes, kind: int = MESSAGE) -> bytes:
    return struct.pack(">BI", kind, len(payload)) + payload


def message(index: int, body: bytes = b"", version: int = 1) -> bytes:
    """`index` is the message's place in the protocol's list."""
    return frame(struct.pack(">H", version) + struct.pack("<BQi", 1, 0, index) + body)


class RawMember:
    """Connects to the test's coordinator with a folder's certificate, or with none."""

    def __init__(self, port: int, folder: Path | None, newest: ssl.TLSVersion = ssl.TLSVersion.TLSv1_3) -> None:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        context.maximum_version = newest
        if folder:
            context.load_cert_chain(folder / f"{folder.name}.crt", folder / f"{folder.name}.key")
        self.socket = context.wrap_socket(socket.create_connection(("127.0.0.1", port), PATIENCE))

    def __enter__(self) -> "RawMember":
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def farewell(self, sent: bytes = b"") -> str:
        """Sends the bytes, and returns the reason that the coordinator gives for closing."""
        if sent:
            self.socket.sendall(sent)
        with self.socket.makefile("rb") as stream:
            while True:
                kind, length = struct.unpack(">BI", stream.read(5))
                payload = stream.read(length)
                if kind == FAREWELL:
                    return payload.decode()


class Proxy:
    """An HTTP CONNECT proxy that leads to one port of this machine, whatever name it is asked for."""

    def __init__(self, port: int, authorization: str = "") -> None:
        self.target = port
        self.authorization = authorization
        self.requests: list[str] = []
        self.sockets: list[socket.socket] = []
        self.muted: set[socket.socket] = set()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.threads = [threading.Thread(target=self.accept)]
        self.threads[0].start()

    def cut(self) -> None:
        """Ends every open connection."""
        for end in list(self.sockets):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def mute(self) -> None:
        """Drops whatever the open connections carry from now on, and tells neither side."""
        self.muted.update(self.sockets)

    def close(self) -> None:
        self.listener.shutdown(socket.SHUT_RDWR)
        self.threads[0].join()
        while any(thread.is_alive() for thread in self.threads):
            self.cut()
            self.threads[-1].join(0.01)
        for end in [self.listener, *self.sockets]:
            end.close()

    def accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                self.sockets.append(client)
                self.threads.append(threading.Thread(target=self.serve, args=(client,)))
                self.threads[-1].start()

    def serve(self, client: socket.socket) -> None:
        with contextlib.suppress(OSError):
            head = b""
            while not head.endswith(b"\r\n\r\n") and (byte := client.recv(1)):
                head += byte
            self.requests.append(head.decode())
            if self.authorization not in head.decode():
                return client.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
            try:
                server = socket.create_connection(("127.0.0.1", self.target))
            except ConnectionError:
                return client.sendall(b"HTTP/1.1 502 Bad Gateway\r\n\r\n")
            self.sockets.append(server)
            client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            back = threading.Thread(target=self.carry, args=(server, client))
            back.start()
            self.carry(client, server)
            back.join()

    def carry(self, source: socket.socket, sink: socket.socket) -> None:
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                if source not in self.muted:
                    sink.sendall(data)
        if source not in self.muted:
            with contextlib.suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)
