type Status = number | undefined;

export const isSuccess = (status: Status) => status !== undefined && status >= 200 && status < 300;

/** The receiver, or a gateway in front of it, is overloaded or unavailable. */
export const isOverload = (status: Status) =>
  status === 429 || status === 502 || status === 503 || status === 504;

/** A response from the receiver's own code, which may depend on the event. */
export const isRejection = (status: Status) => status !== undefined && status !== 408 && !isOverload(status);

export const isClientError = (status: Status) => isRejection(status) && status! >= 400 && status! < 500;

/** These blame the event itself, so they are no sign of an outage. */
export const isPayloadRejection = (status: Status) => [400, 409, 413, 415, 422].includes(status!);
