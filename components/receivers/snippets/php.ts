import type { Receiver } from "./receiver";

const HMAC = `$secret = getenv("WEBHOOK_SECRET") ?: throw new Exception("Set WEBHOOK_SECRET");
define("KEY", str_starts_with($secret, "whsec_") ? base64_decode(substr($secret, 6)) : $secret);

function matches(string $signature, string $signed): bool
{
    return hash_equals(hash_hmac("sha256", $signed, KEY, true), $signature);
}`;

const ED25519 = `$publicKey = getenv("WEBHOOK_PUBLIC_KEY") ?: throw new Exception("Set WEBHOOK_PUBLIC_KEY");
define("KEY", base64_decode(substr($publicKey, 5)));

function matches(string $signature, string $signed): bool
{
    return strlen($signature) === SODIUM_CRYPTO_SIGN_BYTES
        && sodium_crypto_sign_verify_detached($signature, $signed, KEY);
}`;

const HANDLERS = {
  event: `$event = json_decode($body, true);
error_log($event["id"] . " " . $event["type"] . " " . json_encode($event["data"] ?? null));`,
  batch: `foreach (json_decode($body, true) as $event) {
    error_log($event["id"] . " " . $event["type"] . " " . json_encode($event["data"] ?? null));
}`,
  other: `error_log($headers["webhook-id"] . " " . $headers["webhook-event-type"] . " " . $body);`,
};

const ECHO = `if ($_SERVER["REQUEST_METHOD"] === "GET") {
    header("content-type: text/plain");
    exit($_GET["challenge"] ?? "");
}
`;

const handshake = (ed25519: boolean, endpointId?: string) => `if (isset($headers["webhook-challenge"])) {
    $derived = hash_hmac("sha256", "wev-v1", KEY${ed25519 ? ` . ".${endpointId}"` : ""}, true);
    $proof = hash_hmac("sha256", $headers["webhook-challenge"], $derived, true);
    header("webhook-challenge-response: ${ed25519 ? "v2a" : "v1"}," . base64_encode($proof));
    exit;
}
`;

export const php = ({ body, ed25519, verifyUrl, endpointId }: Receiver) => `<?php
// php -S 127.0.0.1:\${PORT:-8080} receiver.php

${ed25519 ? ED25519 : HMAC}

function isValid(array $headers, string $body): bool
{
    $timestamp = $headers["webhook-timestamp"] ?? "";
    if (abs(time() - (int) $timestamp) > 300) {
        return false;
    }
    $signed = ($headers["webhook-id"] ?? "") . ".$timestamp.$body";
    foreach (explode(" ", $headers["webhook-signature"] ?? "") as $entry) {
        [$version, $signature] = explode(",", "$entry,");
        if ($version === "${ed25519 ? "v1a" : "v1"}" && matches(base64_decode($signature), $signed)) {
            return true;
        }
    }
    return false;
}

${verifyUrl === true ? ECHO : ""}$headers = array_change_key_case(getallheaders());
$body = file_get_contents("php://input");
if (!isValid($headers, $body)) {
    http_response_code(400);
    exit("Bad signature");
}
${verifyUrl === "handshake" ? handshake(ed25519, endpointId) : ""}${HANDLERS[body]}
http_response_code(204);
`;
