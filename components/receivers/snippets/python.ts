import type { Receiver } from "./receiver";

const HMAC = `secret = os.environ["WEBHOOK_SECRET"]
key = base64.b64decode(secret[6:] + "==") if secret.startswith("whsec_") else secret.encode()


def matches(signature, signed):
    return hmac.compare_digest(base64.b64decode(signature), hmac.digest(key, signed, "sha256"))`;

const ED25519 = `from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

key = Ed25519PublicKey.from_public_bytes(base64.b64decode(os.environ["WEBHOOK_PUBLIC_KEY"][5:]))


def matches(signature, signed):
    try:
        key.verify(base64.b64decode(signature), signed)
        return True
    except InvalidSignature:
        return False`;

const HANDLERS = {
  event: `event = json.loads(body)
        logging.info("%s %s %s", event["id"], event["type"], event.get("data"))`,
  batch: `for event in json.loads(body):
            logging.info("%s %s %s", event["id"], event["type"], event.get("data"))`,
  other: `data = json.loads(body)
        logging.info("%s %s %s", self.headers["webhook-id"], self.headers["webhook-event-type"], data)`,
};

const ECHO = `def do_GET(self):
        challenge = parse_qs(urlsplit(self.path).query).get("challenge", [""])[0]
        self.send_response(200)
        self.send_header("content-type", "text/plain")
        self.end_headers()
        self.wfile.write(challenge.encode())

    `;

const handshake = (
  ed25519: boolean,
  endpointId?: string,
) => `if challenge := self.headers["webhook-challenge"]:
            seed = ${ed25519 ? `base64.b64decode(os.environ["WEBHOOK_PUBLIC_KEY"][5:]) + b".${endpointId}"` : "key"}
            proof = hmac.digest(hmac.digest(seed, b"wev-v1", "sha256"), challenge.encode(), "sha256")
            self.send_response(204)
            self.send_header("webhook-challenge-response", "${ed25519 ? "v2a" : "v1"}," + base64.b64encode(proof).decode())
            return self.end_headers()
        `;

export const python = ({
  body,
  ed25519,
  verifyUrl,
  endpointId,
}: Receiver) => `${ed25519 ? "# pip install cryptography\n" : ""}# python3 receiver.py
import base64${ed25519 && verifyUrl !== "handshake" ? "" : "\nimport hmac"}
import json
import logging
import os
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer${verifyUrl === true ? "\nfrom urllib.parse import parse_qs, urlsplit" : ""}

${ed25519 ? ED25519 : HMAC}


def is_valid(headers, body):
    timestamp = headers.get("webhook-timestamp", "")
    signed = f"{headers['webhook-id']}.{timestamp}.".encode() + body
    entries = [entry.partition(",") for entry in headers.get("webhook-signature", "").split()]
    try:
        return abs(time.time() - float(timestamp)) < 300 and any(
            version == "${ed25519 ? "v1a" : "v1"}" and matches(signature, signed) for version, _, signature in entries
        )
    except ValueError:
        return False


class Receiver(BaseHTTPRequestHandler):
    ${verifyUrl === true ? ECHO : ""}def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if not is_valid(self.headers, body):
            return self.send_error(400, "Bad signature")
        ${verifyUrl === "handshake" ? handshake(ed25519, endpointId) : ""}${HANDLERS[body]}
        self.send_response(204)
        self.end_headers()


logging.basicConfig(level=logging.INFO)
ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", 8080))), Receiver).serve_forever()
`;
