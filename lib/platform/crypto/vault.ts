import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from "node:crypto";

export const KEY_ID_BYTES = 4;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const HEADER_BYTES = KEY_ID_BYTES + NONCE_BYTES + TAG_BYTES;

function deriveKeys(secret: string) {
  const derive = (purpose: string, length: number) =>
    Buffer.from(hkdfSync("sha256", secret, "hookhaul", purpose, length));
  return { id: derive("key id", KEY_ID_BYTES), cipher: derive("cipher", 32) };
}

/**
 * AES-256-GCM under the master key. An encrypted value is key id, nonce, tag, ciphertext.
 * A value is bound to its `owner`, so it cannot be decrypted if copied to another row.
 */
export class Vault {
  private readonly current;
  private readonly keys;
  /** Set from the database, where it is stored encrypted, so that a new master key changes no digest. */
  digestKey!: string;

  constructor(secret: string, previousSecret?: string) {
    this.current = deriveKeys(secret);
    this.keys = previousSecret ? [this.current, deriveKeys(previousSecret)] : [this.current];
  }

  /** In hex, current key first. */
  get keyIds(): string[] {
    return this.keys.map(({ id }) => id.toString("hex"));
  }

  encrypt(plain: string, owner: string): Uint8Array<ArrayBuffer> {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.current.cipher, nonce).setAAD(Buffer.from(owner));
    const ciphertext = [cipher.update(plain, "utf8"), cipher.final()];
    return Buffer.concat([this.current.id, nonce, cipher.getAuthTag(), ...ciphertext]);
  }

  canDecrypt(encrypted: Uint8Array): boolean {
    return this.keyFor(encrypted) !== undefined;
  }

  decrypt(encrypted: Uint8Array, owner: string): string {
    const key = this.keyFor(encrypted);
    if (!key) throw new Error(`The secrets of ${owner} were encrypted with a master key that is not set.`);
    const nonce = encrypted.subarray(KEY_ID_BYTES, KEY_ID_BYTES + NONCE_BYTES);
    const decipher = createDecipheriv("aes-256-gcm", key.cipher, nonce)
      .setAAD(Buffer.from(owner))
      .setAuthTag(encrypted.subarray(KEY_ID_BYTES + NONCE_BYTES, HEADER_BYTES));
    return Buffer.concat([decipher.update(encrypted.subarray(HEADER_BYTES)), decipher.final()]).toString();
  }

  /** A keyed hash, for comparing text that may hold a guessable secret. */
  digest(plain: string): Uint8Array<ArrayBuffer> {
    return createHmac("sha256", this.digestKey).update(plain).digest() as Uint8Array<ArrayBuffer>;
  }

  private keyFor(encrypted: Uint8Array) {
    return this.keys.find((key) => key.id.equals(encrypted.subarray(0, KEY_ID_BYTES)));
  }
}
