import { z } from "zod";

const format = z.enum(["envelope", "raw"]).meta({ description: "`raw` sends the event's `data` alone." });

const svixHeaders = z.boolean().meta({
  description: "Also send `svix-id`, `svix-timestamp` and `svix-signature`.",
});

/** The keys of an endpoint's `config` that shape and sign its requests. */
export const formatConfig = { format, svix_headers: svixHeaders };

export const formatConfigPatch = { format: format.nullish(), svix_headers: svixHeaders.nullish() };

export const DEFAULT_FORMAT_CONFIG = { format: "envelope", svix_headers: false } as const;
