"""A gRPC server whose health service reads each service's status from a file of that name."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc


def check(request, context):
    service = request[2:].decode()
    if service == "private" and ("authorization", "Bearer hunter2") not in context.invocation_metadata():
        context.abort(grpc.StatusCode.UNAUTHENTICATED, f"refused {context.invocation_metadata()}")
    path = Path(f"status-{service}")
    if not path.exists():
        context.abort(grpc.StatusCode.NOT_FOUND, "unknown service")
    return bytes([8, int(path.read_text() or "2")])


server = grpc.server(ThreadPoolExecutor())
if "bare" not in sys.argv:
    methods = {"Check": grpc.unary_unary_rpc_method_handler(check)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("grpc.health.v1.Health", methods)])
address = f"127.0.0.1:{os.environ['PORT']}"
if "tls" in sys.argv:
    identity = (Path("server.key").read_bytes(), Path("server.crt").read_bytes())
    server.add_secure_port(address, grpc.ssl_server_credentials([identity]))
else:
    server.add_insecure_port(address)
server.start()
print("listening", flush=True)
server.wait_for_termination()
