/** Keeps user text from starting a new line or reversing the text direction. */
export const oneLine = (text: string) => text.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, " ").trim();

/** An email client would decode anything that looks like an RFC 2047 encoded word. */
export const forHeader = (text: string) => oneLine(text).replaceAll("=?", "= ?");

/** A reader's time zone is not known. */
export const formatUtc = (time: string | number) =>
  `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;
