"""A loopback relay in front of a real server, which can be made to hang."""

import re
import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, url):
        host, _, port = url.rpartition(":")
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"{host}:{self.listener.getsockname()[1]}"
        self.sockets = [self.listener]
        self.seen = bytearray()
        self.flowing = threading.Event()
        self.flowing.set()
        threading.Thread(target=self._accept, args=(int(port),), daemon=True).start()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", port))
                self.sockets += [client, server]
                threading.Thread(target=self._pass_on, args=(client, server, self.seen), daemon=True).start()
                threading.Thread(target=self._pass_on, args=(server, client, bytearray()), daemon=True).start()

    def _pass_on(self, source, target, seen):
        with suppress(OSError):
            while data := source.recv(2**16):
                seen += data
                self.flowing.wait()
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def methods(self):
        """Those of the HTTP requests that it has seen."""
        return [method.decode() for method in re.findall(rb"(GET|HEAD|PUT|POST|DELETE) /\S* HTTP/1.1", self.seen)]

    def close(self):
        self.flowing.set()
        for one in self.sockets:
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)
            one.close()
