import { useEffect, useRef, useState } from "react";
import { errorText } from "@/components/ui/error-text";
import { toast } from "@/components/ui/toast";
import { saveFile } from "./save-file";

interface ExportedFile<Row> {
  /** The date and the extension are added to it. */
  name: string;
  extension: string;
  type: string;
  head: string;
  line(row: Row): string;
}

type LoadPage<Row> = (
  cursor: string | undefined,
  signal: AbortSignal,
) => Promise<{ data: Row[]; next_cursor: string | null }>;

/**
 * Saves every page of a list as one file. `exported` counts the rows while it runs. The file is built in the browser,
 * since a plain download link could not carry a portal link's token.
 */
export function useExport<Row>(load: LoadPage<Row>) {
  const [exported, setExported] = useState<number>();
  const running = useRef<AbortController>(null);
  const stop = () => running.current?.abort();
  useEffect(() => () => running.current?.abort(), []);

  async function start({ name, extension, type, head, line }: ExportedFile<Row>) {
    const { signal } = (running.current = new AbortController());
    // The browser can keep Blobs on disk instead of in memory.
    const parts = [new Blob([head])];
    let count = 0;
    let cursor: string | undefined;
    try {
      do {
        setExported(count);
        const page = await load(cursor, signal);
        parts.push(new Blob(page.data.map(line)));
        count += page.data.length;
        cursor = page.next_cursor ?? undefined;
      } while (cursor);
      saveFile(new Blob(parts, { type }), `${name}-${new Date().toISOString().slice(0, 10)}.${extension}`);
    } catch (error) {
      toast.error(
        new Error(
          `The export stopped, and no file was saved. ${signal.aborted ? "" : errorText(error as Error)}`,
        ),
      );
    }
    setExported(undefined);
  }
  return { exported, start, stop };
}
