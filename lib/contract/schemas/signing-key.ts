import { z } from "zod";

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
