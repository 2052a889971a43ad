import { readJsonLines, readText, throwIfInvalid, type InputRow } from "@/cli/common/input";
import { pluralize, print, withProgress, type OutputOptions } from "@/cli/common/output";
import { LIMITS } from "@/lib/contract/limits";
import { operations } from "@/lib/contract/operations";
import { stringifyWithRawJson } from "@/lib/contract/raw-json";
import { newEvent } from "@/lib/contract/schemas/new-event";
import { validate } from "@/lib/contract/validate";
import { StartupError } from "@/lib/platform/process/startup-error";
import { ApiError, RawJson, type Client } from "@/sdk";
import { connect, type RequestFor } from "./connect";
import { InputErrors } from "@/lib/features/import-export/input-errors";

type NewEvent = RequestFor<Client["events"]["publish"]>;

interface Options extends OutputOptions {
  tenant?: string;
}

/** Room for the idempotency key that the SDK adds to each event. */
const KEY_BYTES = 100;

export async function publishOne(
  type: string,
  text: string,
  options: Options & { idempotencyKey?: string; orderingKey?: string },
) {
  const { tenant, idempotencyKey: idempotency_key, orderingKey: ordering_key } = options;
  const data = parseData(text === "-" ? await readText("-") : text);
  const receipt = await connect().events.publish({ tenant, type, data, idempotency_key, ordering_key });
  const { id, status, matched_endpoints } = receipt;
  print(options, receipt, `${id} ${status}, for ${pluralize(matched_endpoints, "endpoint")}`);
}

function parseData(text: string): RawJson {
  try {
    return RawJson.parse(text);
  } catch (error) {
    throw new StartupError(`The data is not JSON (${(error as Error).message}). Quote it as in '{"id": 1}'.`);
  }
}

/** One batch at a time, which keeps the file's order. */
export async function publishFile(file: string, options: Options & { fromLine?: number }) {
  const api = connect();
  const rows = await readEvents(file, options);
  const summary = { accepted: 0, duplicate: 0 };
  await withProgress(rows.length, "events", async (bar) => {
    for (const batch of batchesOf(rows)) {
      const events = batch.map(({ fields }) => fields as NewEvent);
      const { data } = await api.events.publishBatch({ events }).catch((error: Error) => {
        throw Object.assign(error, { message: describeBatchFailure(error, batch) });
      });
      for (const { status } of data) summary[status]++;
      bar.increment(batch.length);
    }
  });
  const duplicates =
    summary.duplicate > 0 ? `, and skipped ${pluralize(summary.duplicate, "duplicate")}` : "";
  print(options, summary, `Published ${pluralize(summary.accepted, "event")}${duplicates}.`);
}

async function readEvents(file: string, { tenant, fromLine = 1, json }: Options & { fromLine?: number }) {
  const errors = new InputErrors();
  const all = readJsonLines(await readText(file), operations.events.publish.rawJsonInBody, errors);
  const rows = all.filter(({ line }) => line >= fromLine);
  for (const { line, fields } of rows) {
    fields.tenant ??= tenant;
    const event = errors.check(line, () => validate(newEvent, fields));
    if (event && Buffer.byteLength(event.data.text) > LIMITS.dataBytes)
      errors.add(line, "Give at most 1 MiB.", "data");
  }
  throwIfInvalid(errors, { json }, "Nothing was published.");
  if (rows.length === 0) throw new StartupError(`There is no event in ${file} from line ${fromLine} on.`);
  return rows;
}

function* batchesOf(rows: InputRow[]): Generator<InputRow[]> {
  let batch: InputRow[] = [];
  let bytes = 0;
  for (const row of rows) {
    const size = Buffer.byteLength(stringifyWithRawJson(row.fields)) + KEY_BYTES;
    if (batch.length === LIMITS.batchEvents || (batch.length > 0 && bytes + size > LIMITS.batchBytes)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(row);
    bytes += size;
  }
  yield batch;
}

function describeBatchFailure(error: Error, batch: InputRow[]): string {
  const [first, last] = [batch[0]!.line, batch.at(-1)!.line];
  const cause = error.message.replace(
    /events\.(\d+)\./g,
    (_match, n: string) => `Line ${batch[Number(n)]?.line}: `,
  );
  const state =
    error instanceof ApiError && error.status < 500
      ? `Nothing from line ${first} on was published.`
      : `Lines ${first} to ${last} may or may not have been published, and no later one was.`;
  return `${cause}\n${state} To continue from there, add --from-line ${first}.`;
}
