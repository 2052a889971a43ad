import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { conflict, HookhaulError } from "@/lib/contract/errors";
import { newUuid } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { SOURCE_STATE_FIELDS } from "@/lib/contract/schemas/sources/source";
import { validate } from "@/lib/contract/validate";
import { audit } from "@/lib/features/audit/write";
import { service } from "@/lib/features/common/service";
import { sql } from "@/lib/platform/database/database";
import { Prisma } from "@/lib/platform/database/generated/client";
import { advisoryLockKey } from "@/lib/platform/database/schema-scope";
import { auditedValues } from "./audited-values";
import { describeError } from "./error-text";
import type { SourceContext } from "./kind";
import { loadKind } from "./load-kind";
import {
  decryptSettings,
  encryptSettings,
  restoreCredentials,
  settingsOfKind,
  type Settings,
} from "./settings";
import { readSource } from "./store";

const TEST_TIMEOUT_S = 30;

export const putSource = service(operations.sources.put, async (input, { actor }, context) => {
  const { db, vault, log } = context;
  const { name, kind, map = null, create_tenants: createTenants, ...rest } = input;
  const kindSettings = settingsOfKind(kind);
  const fields = Object.entries(rest).filter(([field]) => !SOURCE_STATE_FIELDS.includes(field));
  const given = validate(kindSettings.schema, Object.fromEntries(fields));

  const stored = await db.prisma.source.findUnique({ where: { name } });
  checkKind(stored, kind);
  const settings = restoreCredentials(
    kindSettings,
    given,
    stored ? decryptSettings(vault, stored) : undefined,
  );
  const id = stored?.id ?? newUuid();
  await testConnection(kind, settings, { source: { id, name }, db, log });

  const created = await db.transaction(async (transaction) => {
    await transaction.query(sql`SELECT pg_advisory_xact_lock(${advisoryLockKey("sources")})::text`);
    const { source } = transaction.prisma;
    const before = await source.findUnique({ where: { name } });
    checkKind(before, kind);
    const changed =
      before &&
      changedFields(
        { ...decryptSettings(vault, before), map: before.map, create_tenants: before.createTenants },
        { ...settings, map, create_tenants: createTenants },
      );
    // Saving the same settings again does not make the workers reconnect.
    if (changed?.length === 0) return false;
    const data = {
      settings: encryptSettings(vault, name, settings),
      map: map ?? Prisma.DbNull,
      createTenants,
      updatedAt: new Date(),
    };
    const after = await source.upsert({
      where: { name },
      create: { id, name, kind, ...data },
      update: { ...data, revision: { increment: 1 } },
    });
    await audit(transaction, actor, {
      action: before ? "source.updated" : "source.created",
      targetId: name,
      before: before && auditedValues(vault, before),
      after: auditedValues(vault, after),
      detail: { kind, hosts: kindSettings.hosts(settings), ...(changed && { changed }) },
    });
    return !before;
  });
  return { ...(await readSource(context, name)), createdNothing: !created };
});

function checkKind(stored: { kind: string } | null, kind: string): void {
  if (!stored || stored.kind === kind) return;
  throw conflict(
    `This source has the kind "${stored.kind}", which cannot change. Use another name, or delete the source first.`,
  );
}

const changedFields = (before: Settings, after: Settings) =>
  Object.keys({ ...before, ...after }).filter((field) => !isDeepStrictEqual(before[field], after[field]));

async function testConnection(kind: string, settings: Settings, context: SourceContext): Promise<void> {
  const test = async () => {
    const connection = await (await loadKind(kind)).connect(settings, context);
    await connection.close();
    if (connection.problem) throw new Error(connection.problem);
  };
  const timeout = async () => {
    await sleep(TEST_TIMEOUT_S * 1000, undefined, { ref: false });
    throw new Error(`The source did not respond within ${TEST_TIMEOUT_S} s. Check its host and port.`);
  };
  await Promise.race([test(), timeout()]).catch((error: unknown) => {
    throw error instanceof HookhaulError ? error : new HookhaulError("invalid_request", describeError(error));
  });
}
