import { Download, FileBraces, Sheet } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { formatCount } from "@/components/patterns/format";
import { saveFile } from "@/components/patterns/save-file";
import { useApi } from "@/components/auth/session";
import { Button } from "@/components/ui/button";
import { errorText } from "@/components/ui/error-text";
import { Menu, MenuItem } from "@/components/ui/menu";
import { toast } from "@/components/ui/toast";
import type { Client } from "@/sdk";
import { EXPORT_FORMATS, type ExportFormat } from "./export-formats";

type Filters = Parameters<Client["deadLetters"]["export"]>[0];

/** The file is built in the browser, since a plain download link could not carry a portal link's token. */
export function ExportMenu({ filters }: { filters: Filters }) {
  const api = useApi();
  const [exported, setExported] = useState<number>();
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  async function exportAs(format: ExportFormat) {
    const { head, line, type, extension } = EXPORT_FORMATS[format];
    const { signal } = (running.current = new AbortController());
    // The browser can keep Blobs on disk instead of in memory.
    const parts = [new Blob([head])];
    let count = 0;
    let cursor: string | undefined;
    try {
      do {
        setExported(count);
        const page = await api.deadLetters.export({ ...filters, limit: 250, cursor }, { signal });
        parts.push(new Blob(page.data.map(line)));
        count += page.data.length;
        cursor = page.next_cursor ?? undefined;
      } while (cursor);
      saveFile(
        new Blob(parts, { type }),
        `dead-letters-${new Date().toISOString().slice(0, 10)}.${extension}`,
      );
    } catch (error) {
      toast.error(
        new Error(
          `The export stopped, and no file was saved. ${signal.aborted ? "" : errorText(error as Error)}`,
        ),
      );
    }
    setExported(undefined);
  }

  const trigger = (
    <Button icon={Download} pending={exported !== undefined}>
      {exported ? `Reading ${formatCount(exported)}…` : "Export"}
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      {exported === undefined ? (
        <>
          <MenuItem icon={Sheet} onSelect={() => void exportAs("CSV")}>
            CSV
          </MenuItem>
          <MenuItem icon={FileBraces} onSelect={() => void exportAs("JSON Lines")}>
            JSON Lines
          </MenuItem>
        </>
      ) : (
        <MenuItem onSelect={() => running.current?.abort()}>Cancel export</MenuItem>
      )}
    </Menu>
  );
}
