import pg from "pg";
import { StartupError } from "@/lib/platform/process/startup-error";
import { parseDatabaseUrl } from "./database-url";
import { DatabaseUnavailableError } from "./errors";
import { isTlsChoiceRefused, hintFor } from "./error-hints";
import { tlsChoices } from "./tls";

declare module "pg" {
  interface Client {
    getStartupConf(): Record<string, string>;
  }
}

/** A pooler shares sessions between clients, so nothing may be set on them. A pooler is detected by its fake process id. */
const SET_SCHEMA = "SELECT set_config('search_path', quote_ident($2), false) WHERE pg_backend_pid() = $1";

/** A pg client connects only once, so the next client must learn that `prefer` or `allow` needs its fallback. */
const tlsChoiceByUrl = new Map<string, number>();

/** A client for DATABASE_URL, with its schema and TLS. */
export class DatabaseConnection extends pg.Client {
  declare readonly processID: number;
  private readonly url: string;
  private readonly parsedUrl: ReturnType<typeof parseDatabaseUrl>;

  constructor(config?: string | pg.ClientConfig) {
    const options = typeof config === "string" ? { connectionString: config } : config!;
    const parsedUrl = parseDatabaseUrl(options.connectionString!);
    const { connectionString, parameters } = parsedUrl;
    const enableChannelBinding = parameters.get("channel_binding") === "require";
    super({ ...options, connectionString, ssl: true, enableChannelBinding } as pg.ClientConfig);
    this.url = options.connectionString!;
    this.parsedUrl = parsedUrl;
    // The statement in progress gets the same error; without a listener it would also end the process.
    this.on("error", () => {});
  }

  /** The schema that the URL names, if any. */
  get schema(): string | undefined {
    return this.parsedUrl.schema;
  }

  /** Prisma stores times hours off in any other zone. PgBouncer passes this on, unlike `options` or SET. */
  override getStartupConf() {
    return { ...super.getStartupConf(), TimeZone: "UTC" };
  }

  /** Any failure to connect, from a missing socket to a TLS alert, is an outage and not a statement's error. */
  override connect(): Promise<pg.Client>;
  override connect(done: (error?: Error) => void): void;
  override connect(done?: (error?: Error) => void) {
    const connected = this.open().catch((cause: NodeJS.ErrnoException) => {
      this.connection.stream.destroy();
      // A host with several addresses fails with a code and no message.
      throw new DatabaseUnavailableError(cause.message || cause.code, { cause });
    });
    return done ? void connected.then(() => done(), done) : connected;
  }

  private async open(): Promise<pg.Client> {
    const { schema, parameters } = this.parsedUrl;
    const choices = this.host.startsWith("/") ? [false as const] : tlsChoices(parameters);
    const choice = (tlsChoiceByUrl.get(this.url) ?? 0) % choices.length;
    const ssl = choices[choice];
    // Set here, since a pool would not survive a constructor that throws over a missing file.
    for (const target of [this, this.connection]) Object.assign(target, { ssl });
    await super.connect().catch((error: unknown) => {
      if (isTlsChoiceRefused(error)) tlsChoiceByUrl.set(this.url, choice + 1);
      throw error;
    });
    if (schema) await this.query(SET_SCHEMA, [this.processID, schema]);
    return this;
  }
}

/** Connects, or throws with a hint. Call this before creating a pool, whose connections then know whether to use TLS. */
export async function connect(url: string, triesLeft = 2): Promise<DatabaseConnection> {
  const connection = new DatabaseConnection({ connectionString: url, connectionTimeoutMillis: 10_000 });
  try {
    await connection.connect();
    return connection;
  } catch (error) {
    const { message, cause } = error as DatabaseUnavailableError;
    if (cause instanceof StartupError) throw cause;
    if (triesLeft > 1 && isTlsChoiceRefused(cause)) return connect(url, triesLeft - 1);
    const hint = hintFor(cause) ?? "Check DATABASE_URL, and that the server is running.";
    throw new StartupError(
      `Cannot use Postgres at ${connection.host}:${connection.port} (${message}). ${hint}`,
    );
  }
}
