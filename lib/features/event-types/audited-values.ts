import type { EventTypeRecord } from "./store";

export const auditedValues = ({
  description,
  example,
  internal,
  deprecated,
  validate,
  versions,
}: EventTypeRecord) => ({
  description,
  example,
  internal,
  deprecated,
  validate,
  versions: Object.fromEntries(
    versions.map(({ version, schema, example, deprecated }) => [version, { schema, example, deprecated }]),
  ),
});
