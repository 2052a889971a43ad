import { Download, FileBraces, Sheet } from "lucide-react";
import { formatCount } from "@/components/patterns/format";
import { useExport } from "@/components/patterns/use-export";
import { useApi } from "@/components/auth/session";
import { Button } from "@/components/ui/button";
import { Menu, MenuItem } from "@/components/ui/menu";
import type { Client } from "@/sdk";
import { EXPORT_FORMATS, type ExportFormat } from "./export-formats";

type Filters = Parameters<Client["deadLetters"]["export"]>[0];

export function ExportMenu({ filters }: { filters: Filters }) {
  const api = useApi();
  const { exported, start, stop } = useExport((cursor, signal) =>
    api.deadLetters.export({ ...filters, limit: 250, cursor }, { signal }),
  );
  const exportAs = (format: ExportFormat) => start({ name: "dead-letters", ...EXPORT_FORMATS[format] });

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
        <MenuItem onSelect={stop}>Cancel export</MenuItem>
      )}
    </Menu>
  );
}
