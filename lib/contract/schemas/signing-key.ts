import { z } from "zod";
import { id, time } from "./primitives";

export const signatureAlgorithm = z.enum(["hmac-sha256", "ed25519"]);

export type SignatureAlgorithm = z.output<typeof signatureAlgorithm>;

export const publicKey = z
  .string()
  .nullable()
  .describe("Set if the endpoint signs with Ed25519: the `whpk_` key that verifies its requests.");

export const signingSecret = z.object({
  secret: z
    .string()
    .describe("The secret that the receiver verifies signatures with. For Ed25519, the public key."),
  private_key: z.string().optional().describe("The Ed25519 private key (`whsk_`). Returned only to admins."),
});

export const currentSecret = signingSecret.extend({ secret_rotated_at: time });

export const activeSecret = z
  .object({
    id: id("sec"),
    hint: z
      .string()
      .nullable()
      .describe(
        "The last four characters of the secret or public key. Null for a secret under 20 characters.",
      ),
    signature_algorithm: signatureAlgorithm,
    expires_at: time.nullable().describe("When the secret stops signing. Null for the current secret."),
  })
  .meta({ id: "ActiveSecret" });

export type ActiveSecret = z.output<typeof activeSecret>;

export type CurrentSecret = z.output<typeof currentSecret>;
