"""Stands in for CloudWatch Logs on the loopback interface, so that a recorded plan can hold real drift.

It prints the port it listens on, then serves until it is ended.
"""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

groups: dict[str, dict[str, Any]] = {}


def answer(operation: str, request: dict[str, Any]) -> dict[str, Any]:
    """Carries out one call of the API."""
    name = request.get("logGroupName", "")
    if operation == "CreateLogGroup":
        arn = f"arn:aws:logs:eu-west-1:000000000000:log-group:{name}:*"
        groups[name] = {"logGroupName": name, "arn": arn, "logGroupClass": "STANDARD"}
    elif operation == "PutRetentionPolicy":
        groups[name]["retentionInDays"] = request["retentionInDays"]
    elif operation == "DeleteLogGroup":
        del groups[name]
    elif operation == "DescribeLogGroups":
        return {"logGroups": list(groups.values())}
    return {}


class Handler(BaseHTTPRequestHandler):
    """Speaks the JSON protocol of AWS."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps(answer(self.headers["X-Amz-Target"].rpartition(".")[2], request)).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
