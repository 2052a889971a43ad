import type { AttemptErrorType } from "@/lib/contract/attempt-errors";
import type { DeliveryResponse, WaitingFor } from "@/lib/contract/schemas/delivery";

const CAUSE_NAMES: Record<
  Exclude<AttemptErrorType, "http_status"> | "endpoint_disabled" | "filter_limit_exceeded",
  string
> = {
  redirect: "Redirect",
  timeout: "No answer in time",
  connect_timeout: "No connection in time",
  lease_expired: "Not acknowledged in time",
  dns_not_found: "Host not found",
  dns_failure: "DNS failure",
  address_blocked: "Address not allowed",
  connection_refused: "Connection refused",
  connection_reset: "Connection dropped",
  unreachable: "Host unreachable",
  certificate_expired: "Certificate expired",
  certificate_untrusted: "Certificate not trusted",
  certificate_incomplete_chain: "Certificate chain incomplete",
  certificate_name_mismatch: "Certificate for another host",
  certificate_pin_mismatch: "Certificate matches no pin",
  tls_failure: "TLS failure",
  oauth2_failure: "No OAuth2 token",
  proxy_failure: "Egress proxy failure",
  internal_error: "Internal error in the sender",
  invalid_response: "Invalid reply",
  network_error: "Network error",
  transformation_error: "Transformation failed",
  transformation_timeout: "Transformation too slow",
  transformation_memory: "Transformation out of memory",
  transformation_unavailable: "Transformation not run",
  endpoint_disabled: "Endpoint disabled",
  filter_limit_exceeded: "Too large for the filter",
};

/** For a dead letter's cause, or an attempt's type of error. */
export const causeLabel = (cause: string) =>
  CAUSE_NAMES[cause as keyof typeof CAUSE_NAMES] ?? cause.replace(/^http_/, "HTTP ");

const STATUS_ADVICE: [statuses: number[], advice: string][] = [
  [
    [400, 415, 422],
    "It refused the request's content. If it checks signatures, make sure that it uses this endpoint's secret and the unparsed body.",
  ],
  [
    [401, 403],
    "It did not let the request in. Check its signing secret, its credentials, and any firewall or CSRF check in front of it.",
  ],
  [[404], "It has nothing at this path. Check the endpoint's URL."],
  [[405], "It does not take POST requests at this path. Check its route."],
  [[410], "That asks for no more webhooks, so the endpoint was disabled."],
  [[413], "The payload is larger than it accepts. Raise its limit on request size."],
  [[429], "It asked for fewer requests. Give the endpoint a rate limit, or raise the receiver's own."],
  [[502, 503, 504], "The service behind its proxy is probably down, restarting or overloaded."],
  [[500], "Its own code failed. Look in its logs, at the time of the attempt."],
];

export const adviceFor = (status: number | null) =>
  STATUS_ADVICE.find(([statuses]) => statuses.some((each) => each === status))?.[1];

export const WAITING_REASON_LABELS: Record<WaitingFor, { short: string; long: string }> = {
  retry: { short: "Retrying", long: "It is waiting for its next retry." },
  paused: {
    short: "On hold",
    long: "It waits for as long as the endpoint is paused or unverified, or the account is suspended.",
  },
  circuit_open: {
    short: "Receiver down",
    long: "The receiver keeps failing, so deliveries are held back until a trial request succeeds. Waiting uses up no retries.",
  },
  rate_limit: {
    short: "Rate limited",
    long: "The endpoint's rate limit, or a Retry-After from the receiver, is holding it back.",
  },
  ordering: {
    short: "Waiting in line",
    long: "These events go in order, and an earlier one has not been delivered yet.",
  },
  schedule: { short: "Scheduled", long: "The event is scheduled for later." },
  pull: { short: "Ready to pull", long: "It is waiting for the receiver to pull it." },
  ack: { short: "Pulled", long: "The receiver has pulled it, and has yet to acknowledge it." },
  batch: { short: "Filling a batch", long: "It is waiting for other events to share its request." },
  turn: { short: "Sending", long: "It is on its way, or is waiting for a free connection." },
};

export const FAILURE_REASON_LABELS: Record<NonNullable<DeliveryResponse["failure_reason"]>, string> = {
  retries_exhausted: "No retries are left, so it goes again only if it is replayed.",
  client_error: "The endpoint is set to give up on a 4xx status, so it was not retried.",
  poison: "It kept failing while other events got through, so it was set aside to let those behind it go.",
  transformation_failed:
    "Nothing was sent. Mend the transformation in the endpoint's settings, then replay it.",
  endpoint_disabled: "It was set aside because the endpoint was disabled.",
  filter_limit_exceeded:
    "Not sent: the event is too large for the endpoint's filter to check. Replay this delivery to send it without the check.",
  endpoint_deleted: "Its endpoint was deleted.",
  cancelled_by_user: "Somebody cancelled it. The audit log says who.",
  payload_erased: "The event's payload was erased.",
  superseded: "A newer event with the same ordering key and type took its place.",
};
