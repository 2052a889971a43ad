import { PrismaPg } from "@prisma/adapter-pg";
import type { Transaction } from "@prisma/driver-adapter-utils";

/** Prisma reads the relations of an `include` concurrently, also on a transaction's one connection, which pg deprecates. */
export class SerialPrismaAdapter extends PrismaPg {
  override async connect() {
    const adapter = await super.connect();
    // Prisma names the schema in every statement, and would take `public` whatever the search path is.
    const { rows } = await adapter.queryRaw({ sql: "SELECT current_schema()::text", args: [], argTypes: [] });
    const info = { ...adapter.getConnectionInfo(), schemaName: String(rows[0]![0]) };
    adapter.getConnectionInfo = () => info;
    const start = adapter.startTransaction.bind(adapter);
    adapter.startTransaction = async (isolationLevel) => withSerialQueries(await start(isolationLevel));
    return adapter;
  }
}

function withSerialQueries(transaction: Transaction): Transaction {
  let last: Promise<unknown> = Promise.resolve();
  const serially =
    <Query, Result>(run: (query: Query) => Promise<Result>) =>
    (query: Query) => {
      const result = last.then(() => run(query));
      last = result.catch(() => {});
      return result;
    };
  transaction.queryRaw = serially(transaction.queryRaw.bind(transaction));
  transaction.executeRaw = serially(transaction.executeRaw.bind(transaction));
  return transaction;
}
