import type { DetailedPeerCertificate, TLSSocket } from "node:tls";
import type { ConnectTarget } from "./connections/connect-target";
import { OutboundError } from "./failures";
import { keyPinOf, PIN_MISMATCH } from "./tls-identity";

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });
const NAMES_SHOWN = 3;
const UNKNOWN_ISSUER = /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/;

/** Why the certificate of a socket that is not `authorized` was rejected. */
export function certificateFailure(socket: TLSSocket, { host, identity }: ConnectTarget): OutboundError {
  const leaf = socket.getPeerCertificate(true);
  const code = String(socket.authorizationError);
  if (identity?.tls.ca && UNKNOWN_ISSUER.test(code)) {
    return new OutboundError(
      "certificate_untrusted",
      "The certificate does not chain to a certificate authority (CA) in tls.ca. Add the CA that signed it, or have the receiver serve its full chain.",
    );
  }
  switch (code) {
    case PIN_MISMATCH:
      return new OutboundError(
        "certificate_pin_mismatch",
        `The certificate matches no pin. Its key has the pin ${keyPinOf(leaf)}. ` +
          "If you know that key to be the receiver's, add it to tls.pin_sha256.",
      );
    case "CERT_HAS_EXPIRED": {
      const expired = chainOf(leaf).find(({ valid_to }) => Date.parse(valid_to) <= Date.now()) ?? leaf;
      const which = expired === leaf ? "The certificate" : "A certificate in the chain";
      return new OutboundError(
        "certificate_expired",
        `${which} expired on ${day(expired.valid_to)}. Renew the certificate.`,
      );
    }
    case "CERT_NOT_YET_VALID": {
      const early = chainOf(leaf).find(({ valid_from }) => Date.parse(valid_from) > Date.now()) ?? leaf;
      return new OutboundError(
        "certificate_untrusted",
        `The certificate is not valid until ${day(early.valid_from)}. Install a certificate that is valid now.`,
      );
    }
    case "UNABLE_TO_VERIFY_LEAF_SIGNATURE":
      return new OutboundError(
        "certificate_incomplete_chain",
        "The receiver sent its certificate without the intermediate certificate that signed it. " +
          "Serve the full chain, such as fullchain.pem, from a public certificate authority (CA), or set your private CA in tls.ca.",
      );
    case "ERR_TLS_CERT_ALTNAME_INVALID":
      return new OutboundError(
        "certificate_name_mismatch",
        `The certificate is ${namesOf(leaf)}not for ${host}. Correct the URL, or install a certificate for this host.`,
      );
    default: {
      const why = code.includes("SELF_SIGNED")
        ? "is self-signed or from a private certificate authority"
        : `is not trusted (${code})`;
      return new OutboundError(
        "certificate_untrusted",
        `The certificate ${why}. Install a publicly trusted certificate, or set its issuer in tls.ca.`,
      );
    }
  }
}

function chainOf(leaf: DetailedPeerCertificate): DetailedPeerCertificate[] {
  // A root is its own issuer, and the set ends that loop.
  const chain = new Set([leaf]);
  for (const { issuerCertificate } of chain) if (issuerCertificate) chain.add(issuerCertificate);
  return [...chain];
}

function day(date: string): string {
  const time = Date.parse(date);
  return Number.isNaN(time) ? "an unreadable date" : DAY.format(time);
}

/** Leaves out the certificate's IP addresses, which may be private. */
function namesOf({ subjectaltname = "" }: DetailedPeerCertificate): string {
  const names = subjectaltname.match(/(?<=DNS:)[\w*.-]{1,253}/g) ?? [];
  const more = names.length > NAMES_SHOWN ? " and others" : "";
  return names.length > 0 ? `for ${names.slice(0, NAMES_SHOWN).join(", ")}${more}, ` : "";
}
