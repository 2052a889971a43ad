import type { DeliveryConfig } from "./schemas/endpoint-config";

export const CUSTOMER_DOCS_PATH = "/v1/docs.json";

/** Schemas and examples are JSON text, so that every digit is kept. */
export interface DocumentedType {
  name: string;
  description: string;
  deprecated: boolean;
  example: string | null;
  /** Newest first. */
  versions: { version: string; deprecated: boolean; schema: string | null; example: string | null }[];
}

/** What the page /docs shows. It may be public. */
export interface CustomerDocs {
  event_types: DocumentedType[];
  /** The settings of an endpoint that has changed none. */
  defaults: Pick<DeliveryConfig, "format" | "timeout_ms"> & {
    transforms: boolean;
    retry_delays_ms: number[];
    retries_client_errors: boolean;
  };
}
