import type { Receiver } from "./receiver";

const SIGN = `func sign(key, text []byte) []byte {
  mac := hmac.New(sha256.New, key)
  mac.Write(text)
  return mac.Sum(nil)
}

`;

const HMAC = `func key() []byte {
  if encoded, found := strings.CutPrefix(secret, "whsec_"); found {
    decoded, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
    return decoded
  }
  return []byte(secret)
}

func matches(signature, signed []byte) bool {
  return len(key()) > 0 && hmac.Equal(signature, sign(key(), signed))
}`;

const ED25519 = `func key() []byte {
  decoded, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(publicKey, "whpk_"))
  return decoded
}

func matches(signature, signed []byte) bool {
  return len(key()) == ed25519.PublicKeySize && ed25519.Verify(key(), signed, signature)
}`;

const EVENT = `type Event struct {
  ID, Type string
  Data     json.RawMessage
}

`;

const parseInto = (name: string, type: string) => `var ${name} ${type}
  if err := json.Unmarshal(body, &${name}); err != nil {
    http.Error(w, err.Error(), http.StatusBadRequest)
    return
  }`;

const HANDLERS = {
  event: `${parseInto("event", "Event")}
  log.Println(event.ID, event.Type, string(event.Data))`,
  batch: `${parseInto("events", "[]Event")}
  for _, event := range events {
    log.Println(event.ID, event.Type, string(event.Data))
  }`,
  other: `log.Println(r.Header.Get("webhook-id"), r.Header.Get("webhook-event-type"), string(body))`,
};

const ECHO = `if r.Method == http.MethodGet {
    w.Header().Set("content-type", "text/plain")
    io.WriteString(w, r.URL.Query().Get("challenge"))
    return
  }
  `;

const handshake = (
  ed25519: boolean,
  endpointId?: string,
) => `if challenge := r.Header.Get("webhook-challenge"); challenge != "" {
    seed := ${ed25519 ? `append(key(), ".${endpointId}"...)` : "key()"}
    proof := sign(sign(seed, []byte("wev-v1")), []byte(challenge))
    w.Header().Set("webhook-challenge-response", "${ed25519 ? "v2a" : "v1"},"+base64.StdEncoding.EncodeToString(proof))
    return
  }
  `;

export function go({ body, ed25519, verifyUrl, endpointId }: Receiver): string {
  const usesHmac = !ed25519 || verifyUrl === "handshake";
  const [variable, name] = ed25519 ? ["publicKey", "WEBHOOK_PUBLIC_KEY"] : ["secret", "WEBHOOK_SECRET"];
  const imports = [
    ...(ed25519 ? ["crypto/ed25519"] : []),
    ...(usesHmac ? ["crypto/hmac", "crypto/sha256"] : []),
    ...(body === "other" ? [] : ["encoding/json"]),
    ...["encoding/base64", "io", "log", "net/http", "os", "strconv", "strings", "time"],
  ].sort();
  return `// go run receiver.go
package main

import (
${imports.map((path) => `  "${path}"`).join("\n")}
)

var ${variable} = os.Getenv("${name}")

${body === "other" ? "" : EVENT}${usesHmac ? SIGN : ""}${ed25519 ? ED25519 : HMAC}

func isValid(headers http.Header, body []byte) bool {
  timestamp := headers.Get("webhook-timestamp")
  seconds, err := strconv.ParseInt(timestamp, 10, 64)
  if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > 5*time.Minute {
    return false
  }
  signed := append([]byte(headers.Get("webhook-id")+"."+timestamp+"."), body...)
  for _, entry := range strings.Fields(headers.Get("webhook-signature")) {
    version, encoded, _ := strings.Cut(entry, ",")
    signature, _ := base64.StdEncoding.DecodeString(encoded)
    if version == "${ed25519 ? "v1a" : "v1"}" && matches(signature, signed) {
      return true
    }
  }
  return false
}

func receive(w http.ResponseWriter, r *http.Request) {
  ${verifyUrl === true ? ECHO : ""}body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 5<<20))
  if err != nil || !isValid(r.Header, body) {
    http.Error(w, "Bad signature", http.StatusBadRequest)
    return
  }
  ${verifyUrl === "handshake" ? handshake(ed25519, endpointId) : ""}${HANDLERS[body]}
  w.WriteHeader(http.StatusNoContent)
}

func main() {
  if ${variable} == "" {
    log.Fatal("Set ${name}")
  }
  port := os.Getenv("PORT")
  if port == "" {
    port = "8080"
  }
  log.Fatal(http.ListenAndServe("127.0.0.1:"+port, http.HandlerFunc(receive)))
}
`;
}
