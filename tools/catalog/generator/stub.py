"""A loopback server that stands in for every cloud. It signs Azure in, refuses all else and forwards nothing."""

import base64
import json
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

GUID = "00000000-0000-4000-8000-000000000001"


class Stub:
    """Serves until the process ends, in the clear at `host` and over TLS at `tls_host`."""

    def __init__(self, folder: Path) -> None:
        self.certificate = folder / "certificate.pem"
        key = folder / "key.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=stub -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([*request.split(), "-keyout", key, "-out", self.certificate], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, key)
        self.host = _serve(None)
        self.tls_host = _serve(context)


def _serve(context: ssl.SSLContext | None) -> str:
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    if context:
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"127.0.0.1:{server.server_port}"


class _Handler(BaseHTTPRequestHandler):
    def respond(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, document = _answer(self.path, f"https://{self.headers['Host']}")
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_CONNECT = do_GET = do_HEAD = do_POST = do_PUT = respond

    def log_message(self, format: str, *arguments: object) -> None:
        """Stays silent."""


def _answer(path: str, own_url: str) -> tuple[int, object]:
    if path.startswith("/metadata/endpoints"):
        # Before 2022 the answer was a list.
        is_list = path.partition("api-version=")[2] < "2022"
        return 200, [_azure_environment(own_url)] if is_list else _azure_environment(own_url)
    if "/oauth2/" in path:
        return 200, {"access_token": _unsigned_token(), "token_type": "Bearer", "expires_in": 86400}
    # DynamoDB tables can be planned only if the service says that they do not exist.
    return 400, {"__type": "ResourceNotFoundException", "error": {"code": 400, "message": "refused by the stub"}}


def _azure_environment(url: str) -> object:
    return {
        "name": "AzureCloud",
        "resourceManager": url,
        "microsoftGraphResourceId": url,
        "graph": url,
        "authentication": {"loginEndpoint": url, "audiences": [url], "tenant": "common", "identityProvider": "AAD"},
        "suffixes": {"keyVaultDns": "vault.invalid", "mhsmDns": "hsm.invalid", "storage": "storage.invalid"},
    }


def _unsigned_token() -> str:
    parts = [{"alg": "none"}, dict.fromkeys(["appid", "oid", "tid"], GUID), {}]
    return ".".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)
