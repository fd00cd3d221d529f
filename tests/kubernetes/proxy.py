"""Stands between a controller and the API server, to see its writes and to spoil its requests."""

import http.client
import json
import ssl
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def status(code):
    return {"kind": "Status", "code": code, "message": "the test has spoilt it"}


class Proxy:
    def __init__(self, plane):
        self.writes = []  # The method and path of each that has succeeded, but for the Lease's.
        self.before = lambda method, path: None  # It may return a status, to answer with that.
        self.after_write = lambda: None
        self.in_turn = threading.Lock()
        context = ssl.create_default_context(cafile=plane.certificate)
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def handle_any(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                is_write = self.command != "GET" and "/leases" not in self.path
                with suppress(OSError, http.client.HTTPException):
                    if not is_write:
                        self.relay(body)
                        return
                    with proxy.in_turn:
                        if self.relay(body):
                            proxy.writes.append((self.command, self.path))
                            proxy.after_write()

            def relay(self, body):
                if code := proxy.before(self.command, self.path):
                    is_event = code == 410 and "watch=true" in self.path
                    self.begin(200 if is_event else code, "application/json")
                    content = (
                        {"type": "ERROR", "object": status(code)} if is_event else status(code)
                    )
                    self.send_parts([json.dumps(content).encode() + b"\n"])
                    return False
                server = http.client.HTTPSConnection("127.0.0.1", plane.port, context=context)
                with closing(server):
                    server.request(self.command, self.path, body, dict(self.headers))
                    answer = server.getresponse()
                    self.begin(answer.status, answer.getheader("Content-Type", ""))
                    self.send_parts(iter(lambda: answer.read1(1 << 16), b""))
                return answer.status < 300

            def send_parts(self, parts):
                for part in parts:
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(part), part))
                self.wfile.write(b"0\r\n\r\n")

            def begin(self, code, kind):
                self.send_response(code)
                self.send_header("Content-Type", kind)
                self.send_header("Connection", "close")
                self.send_header("Transfer-Encoding", "chunked")
                self.end_headers()

            def log_message(self, *_):
                pass

            protocol_version = "HTTP/1.1"
            do_GET = do_PUT = do_POST = do_PATCH = do_DELETE = handle_any  # noqa: N815

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
