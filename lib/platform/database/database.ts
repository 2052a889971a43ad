import type pg from "pg";
import { SerialPrismaAdapter } from "./prisma-adapter";
import { DEADLOCK, sqlState } from "./errors";
import { Prisma, PrismaClient } from "./generated/client";
import { createPool, type PoolOptions } from "./pool";

/** Builds a statement whose `${values}` are sent as parameters. Statements nest. */
export const { sql } = Prisma;
export type Statement = Prisma.Sql;

export interface Sql {
  query<Row>(statement: Statement): Promise<Row[]>;
}

/** The database, or a transaction in it: Prisma for ordinary work, and SQL for the rest. */
export interface Store extends Sql {
  prisma: Prisma.TransactionClient;
}

/** A process frozen inside a transaction would otherwise keep its row locks forever. */
const IDLE_TRANSACTION_MS = 5000;
const DEADLOCK_TRIES = 3;

export class Database implements Store {
  readonly prisma: PrismaClient;
  private readonly pools: pg.Pool[] = [];
  private readonly shared: Sql;

  constructor(
    private readonly url: string,
    private readonly timeoutMs: number,
  ) {
    const pool = this.addPool({ size: 10, timeoutMs });
    this.prisma = new PrismaClient({ adapter: new SerialPrismaAdapter(pool), errorFormat: "minimal" });
    this.shared = sqlOn(pool);
  }

  query<Row>(statement: Statement): Promise<Row[]> {
    return this.shared.query(statement);
  }

  /** Dedicated connections, for statements that must not queue behind ordinary work. */
  reserve(size: number, options: Partial<Omit<PoolOptions, "size">> = {}): Sql {
    return sqlOn(this.addPool({ size, timeoutMs: this.timeoutMs, ...options }));
  }

  /** `work` runs again after a deadlock, so it must have no effect outside the database. */
  transaction<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
    return retryDeadlocks(() =>
      this.prisma.$transaction(
        async (prisma) => {
          await prisma.$executeRawUnsafe(
            `SET LOCAL idle_in_transaction_session_timeout = ${IDLE_TRANSACTION_MS}`,
          );
          return work({ prisma, query: (statement) => prisma.$queryRaw(statement) });
        },
        { maxWait: this.timeoutMs, timeout: 60_000 },
      ),
    );
  }

  async close(): Promise<void> {
    await this.prisma.$disconnect();
    await Promise.all(this.pools.map((pool) => pool.end()));
  }

  private addPool(options: PoolOptions): pg.Pool {
    const pool = createPool(this.url, options);
    this.pools.push(pool);
    return pool;
  }
}

function sqlOn(pool: pg.Pool): Sql {
  return { query: ({ text, values }) => retryDeadlocks(async () => (await pool.query(text, values)).rows) };
}

async function retryDeadlocks<Result>(work: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (sqlState(error) !== DEADLOCK || tries === DEADLOCK_TRIES) throw error;
    }
  }
}
