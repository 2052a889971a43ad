import type { ReactNode } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import { Checkbox } from "@/components/ui/input";
import type { SourceKindName } from "@/lib/contract/schemas/sources/source";
import { SecretField, SelectField, TextField, type Draft } from "./controls";

const TWO_COLUMNS = "grid gap-4 sm:grid-cols-2";

function PostgresFields({ draft }: { draft: Draft }) {
  return (
    <>
      <TextField
        draft={draft}
        of="url"
        label="Database URL"
        placeholder="postgres://user@host:5432/database"
        hint="Your application's database. The user needs SELECT and DELETE on the table."
      />
      <SecretField draft={draft} of="password" label="Password" optional hint="Unless it is in the URL." />
      <TextField
        draft={draft}
        of="table"
        label="Table"
        hint={
          <>
            <code>hookhaul outbox sql</code> prints the SQL that creates it.
          </>
        }
      />
      <CertificateFields draft={draft} prefix="ssl" />
    </>
  );
}

function KafkaFields({ draft }: { draft: Draft }) {
  const { values, edit } = draft;
  return (
    <>
      <TextField draft={draft} of="brokers" label="Brokers" placeholder="kafka-1:9092, kafka-2:9092" />
      <TextField draft={draft} of="topics" label="Topics" placeholder="orders, payments" />
      <div className={TWO_COLUMNS}>
        <TextField draft={draft} of="group_id" label="Consumer group" placeholder="hookhaul" />
        <SelectField
          draft={draft}
          of="start"
          label="Start a new topic at"
          choices={[
            ["earliest", "The earliest record"],
            ["latest", "The latest record"],
          ]}
        />
        <SelectField
          draft={draft}
          of="mechanism"
          name="sasl.mechanism"
          label="SASL mechanism"
          choices={[
            ["", "None"],
            ...["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"].map((name) => [name, name] as const),
          ]}
        />
        <SelectField
          draft={draft}
          of="tls"
          label="TLS"
          choices={[
            ["", "On with SASL or a certificate"],
            ["true", "On"],
            ["false", "Off"],
          ]}
        />
        {values.mechanism && (
          <>
            <TextField
              draft={draft}
              of="username"
              name="sasl.username"
              errorsOf={["sasl"]}
              label="Username"
            />
            <SecretField draft={draft} of="sasl_password" name="sasl.password" label="Password" />
          </>
        )}
      </div>
      <Checkbox
        label="Use each record's key as its ordering key"
        checked={values.key_as_ordering_key}
        onChange={({ target }) => edit({ key_as_ordering_key: target.checked })}
      />
      <CertificateFields draft={draft} prefix="tls" />
    </>
  );
}

function SqsFields({ draft }: { draft: Draft }) {
  return (
    <>
      <TextField
        draft={draft}
        of="queue_url"
        label="Queue URL"
        placeholder="https://sqs.eu-west-1.amazonaws.com/123456789012/orders"
      />
      <TextField
        draft={draft}
        of="region"
        label="Region"
        optional
        hint="Needed only if the URL does not name it."
      />
      <TextField
        draft={draft}
        of="access_key_id"
        name="credentials.access_key_id"
        errorsOf={["credentials"]}
        label="Access key ID"
        optional
        hint="Without an access key, the server's own AWS credentials are used."
      />
      <SecretField
        draft={draft}
        of="secret_access_key"
        name="credentials.secret_access_key"
        label="Secret access key"
        optional
      />
    </>
  );
}

/** Each kind names these settings as its own clients do. */
function CertificateFields({ draft, prefix }: { draft: Draft; prefix: "ssl" | "tls" }) {
  const pem = { draft, optional: true, rows: 3, placeholder: "-----BEGIN CERTIFICATE-----" };
  return (
    <Disclosure summary="Certificates" defaultOpen={Boolean(draft.saved.ca || draft.saved.cert)}>
      <TextField
        {...pem}
        of="ca"
        name={`${prefix}_ca`}
        label="CA certificates"
        hint="Trusted instead of the public ones."
      />
      <TextField {...pem} of="cert" name={`${prefix}_cert`} label="Client certificate" />
      <SecretField
        {...pem}
        of="key"
        name={`${prefix}_key`}
        label="Client key"
        placeholder="Private key, as PEM"
      />
    </Disclosure>
  );
}

export const KIND_FIELDS: Record<SourceKindName, (props: { draft: Draft }) => ReactNode> = {
  postgres: PostgresFields,
  kafka: KafkaFields,
  sqs: SqsFields,
};
