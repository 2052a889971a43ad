import { useMemo, useState } from "react";
import { FieldList } from "@/components/api-reference/fields";
import { shapeOf } from "@/components/api-reference/model/schema";
import { Prose } from "@/components/api-reference/prose";
import { Part, Section } from "@/components/api-reference/section";
import { Deprecated, VersionOptions } from "@/components/event-types/versions";
import { JsonViewer } from "@/components/patterns/json-viewer";
import { Disclosure } from "@/components/ui/disclosure";
import { Select } from "@/components/ui/input";
import type { DocumentedType } from "@/lib/contract/customer-docs";

export const sectionIdOf = (typeName: string) => `event:${typeName}`;

export function EventTypeSection({ type }: { type: DocumentedType }) {
  const { name, description, deprecated, versions } = type;
  const [selected, select] = useState<string>();
  const shown = versions.find(({ version }) => version === selected) ?? versions[0];
  const example = shown?.example ?? type.example;
  return (
    <Section
      id={sectionIdOf(name)}
      title={name}
      heading="h3"
      lead={
        <>
          {deprecated && <Deprecated />}
          {description && <Prose>{description}</Prose>}
          {shown && (
            <label className="flex w-fit max-w-full items-center gap-2 font-medium">
              Version
              <Select value={shown.version} onChange={({ target }) => select(target.value)}>
                <VersionOptions versions={versions} />
              </Select>
            </label>
          )}
        </>
      }
      examples={example && <JsonViewer label="Example data" text={example} />}
    >
      {shown?.schema ? (
        <SchemaFields key={shown.version} text={shown.schema} />
      ) : (
        <p className="mt-5 text-compact text-muted">The fields of this event's data are not documented.</p>
      )}
    </Section>
  );
}

function SchemaFields({ text }: { text: string }) {
  const shape = useMemo(() => {
    const schema = JSON.parse(text);
    return shapeOf(schema, schema);
  }, [text]);
  const isPlainObject = shape.fields.length > 0 && shape.variants.length === 0;
  return (
    <Part title="Fields of data">
      <FieldList
        fields={isPlainObject ? shape.fields : [{ name: "data", required: true, shape }]}
        side="event"
      />
      <Disclosure summary="JSON Schema">
        <JsonViewer label="JSON Schema" text={text} />
      </Disclosure>
    </Part>
  );
}
