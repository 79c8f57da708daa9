"""An MCP server that answers each method with the file of that name in a folder, whatever it holds.

Its arguments are the folder, and `stdio`, `json` or `events`. In a file, @ID stands for the request's id.
"""
import json
import sys
from pathlib import Path

folder, transport = Path(sys.argv[1]), sys.argv[2]


def answers(request):
    asked = json.loads(request)
    if "id" not in asked or "method" not in asked:
        return []
    number = str(asked["id"]).encode()
    *before, result = (folder / asked["method"].replace("/", "-")).read_bytes().replace(b"@ID", number).split(b"\n")
    return [*before, b'{"result":%s,"jsonrpc":"2.0","id":%s}' % (result, number)]


if transport == "stdio":
    for line in sys.stdin:
        for index, answer in enumerate(answers(line)):
            while index > 0 and "method" in json.loads(next(sys.stdin)):
                pass
            sys.stdout.buffer.write(answer + b"\n")
            sys.stdout.flush()
    sys.exit()

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        messages = answers(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200 if messages else 202)
        self.send_header("content-type", "application/json" if transport == "json" else "text/event-stream")
        self.end_headers()
        for message in messages:
            self.wfile.write(message if transport == "json" else b"data: %s\n\n" % message)

    def do_GET(self):
        self.send_error(405)


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
sys.stdin.read()
