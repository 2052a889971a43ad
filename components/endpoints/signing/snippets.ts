/** A receiver in each language, with the Standard Webhooks library for it. */
export const SNIPPETS = {
  "Node.js": String.raw`// npm install standardwebhooks
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

const webhook = new Webhook(process.env.WEBHOOK_SECRET);

createServer(async (request, response) => {
  let event;
  try {
    event = webhook.verify(await buffer(request), request.headers);
  } catch {
    return response.writeHead(400).end("Bad signature");
  }
  console.log(event.id, event.type);
  response.writeHead(204).end();
}).listen(process.env.PORT ?? 8080, process.env.HOST ?? "127.0.0.1");
`,

  Python: String.raw`# pip install standardwebhooks flask
import os

from flask import Flask, request
from standardwebhooks import Webhook, WebhookVerificationError

app = Flask(__name__)
webhook = Webhook(os.environ["WEBHOOK_SECRET"])


@app.post("/webhooks")
def receive():
    try:
        event = webhook.verify(request.get_data(), dict(request.headers))
    except WebhookVerificationError:
        return "Bad signature", 400
    print(event["id"], event["type"])
    return "", 204
`,

  Go: String.raw`// go get github.com/standard-webhooks/standard-webhooks/libraries/go
package main

import (
  "io"
  "log"
  "net/http"
  "os"

  standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

func main() {
  webhook, err := standardwebhooks.NewWebhook(os.Getenv("WEBHOOK_SECRET"))
  if err != nil {
    log.Fatal(err)
  }
  http.HandleFunc("/webhooks", func(w http.ResponseWriter, r *http.Request) {
    body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 2<<20))
    if err != nil || webhook.Verify(body, r.Header) != nil {
      http.Error(w, "Bad signature", http.StatusBadRequest)
      return
    }
    log.Println(r.Header.Get("webhook-id"))
    w.WriteHeader(http.StatusNoContent)
  })
  log.Fatal(http.ListenAndServe("127.0.0.1:8080", nil))
}
`,

  Ruby: String.raw`# bundle add standardwebhooks
require "standardwebhooks"

class WebhooksController < ActionController::API
  WEBHOOK = StandardWebhooks::Webhook.new(ENV.fetch("WEBHOOK_SECRET"))

  def create
    WEBHOOK.verify(request.raw_post, request.headers)
    event = JSON.parse(request.raw_post)
    logger.info "#{event["id"]} #{event["type"]}"
    head :no_content
  rescue StandardWebhooks::WebhookVerificationError
    render plain: "Bad signature", status: :bad_request
  end
end
`,

  PHP: String.raw`<?php
// composer require standard-webhooks/standard-webhooks
require "vendor/autoload.php";

use StandardWebhooks\Exception\WebhookVerificationException;
use StandardWebhooks\Webhook;

$secret = getenv("WEBHOOK_SECRET") ?: throw new Exception("Set WEBHOOK_SECRET");
$webhook = new Webhook($secret);

try {
    $headers = array_change_key_case(getallheaders());
    $event = $webhook->verify(file_get_contents("php://input"), $headers);
} catch (WebhookVerificationException) {
    http_response_code(400);
    exit("Bad signature");
}
error_log($event["id"] . " " . $event["type"]);
http_response_code(204);
`,
};
