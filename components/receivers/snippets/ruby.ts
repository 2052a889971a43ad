import type { Receiver } from "./receiver";

const HMAC = `secret = ENV.fetch("WEBHOOK_SECRET")
KEY = secret.start_with?("whsec_") ? secret[6..].unpack1("m") : secret

def matches?(signature, signed)
  OpenSSL.secure_compare(signature, OpenSSL::HMAC.digest("SHA256", KEY, signed))
end`;

const ED25519 = `DER_PREFIX = ["302a300506032b6570032100"].pack("H*")
KEY = OpenSSL::PKey.read(DER_PREFIX + ENV.fetch("WEBHOOK_PUBLIC_KEY")[5..].unpack1("m"))

def matches?(signature, signed)
  KEY.verify(nil, signature, signed)
end`;

const HANDLERS = {
  event: `event = JSON.parse(body)
    warn "#{event["id"]} #{event["type"]} #{event["data"]}"`,
  batch: `JSON.parse(body).each do |event|
      warn "#{event["id"]} #{event["type"]} #{event["data"]}"
    end`,
  other: `warn "#{request["webhook-id"]} #{request["webhook-event-type"]} #{JSON.parse(body)}"`,
};

const ECHO = `if request.request_method == "GET"
    response.content_type = "text/plain"
    next response.body = request.query["challenge"].to_s
  end
  `;

const handshake = (ed25519: boolean, endpointId?: string) => `if (challenge = request["webhook-challenge"])
      seed = ${ed25519 ? `ENV.fetch("WEBHOOK_PUBLIC_KEY")[5..].unpack1("m") + ".${endpointId}"` : "KEY"}
      proof = OpenSSL::HMAC.digest("SHA256", OpenSSL::HMAC.digest("SHA256", seed, "wev-v1"), challenge)
      next response["webhook-challenge-response"] = "${ed25519 ? "v2a" : "v1"}," + [proof].pack("m0")
    end
    `;

export const ruby = ({ body, ed25519, verifyUrl, endpointId }: Receiver) => `# gem install webrick
# ruby receiver.rb
require "json"
require "openssl"
require "webrick"

${ed25519 ? ED25519 : HMAC}

def valid?(request, body)
  timestamp = request["webhook-timestamp"]
  return false if (Time.now.to_i - timestamp.to_i).abs > 300

  signed = "#{request["webhook-id"]}.#{timestamp}.".b + body.b
  request["webhook-signature"].to_s.split.any? do |entry|
    version, _, signature = entry.partition(",")
    version == "${ed25519 ? "v1a" : "v1"}" && matches?(signature.unpack1("m"), signed)
  end
end

server = WEBrick::HTTPServer.new(BindAddress: "127.0.0.1", Port: ENV.fetch("PORT", 8080))
server.mount_proc("/") do |request, response|
  ${verifyUrl === true ? ECHO : ""}body = request.body.to_s
  if valid?(request, body)
    ${verifyUrl === "handshake" ? handshake(ed25519, endpointId) : ""}${HANDLERS[body]}
    response.status = 204
  else
    response.status = 400
    response.body = "Bad signature"
  end
end
server.start
`;
