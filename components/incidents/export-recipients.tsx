import { Download } from "lucide-react";
import { useApi } from "@/components/auth/session";
import { formatCount } from "@/components/patterns/format";
import { useExport } from "@/components/patterns/use-export";
import { Button } from "@/components/ui/button";
import { RECEIVED_CSV_HEADER, receivedCsvLine } from "@/lib/contract/received-csv";
import type { Selection } from "@/lib/contract/schemas/selection";

const FILE = {
  name: "recipients",
  extension: "csv",
  type: "text/csv",
  head: RECEIVED_CSV_HEADER,
  line: receivedCsvLine,
};

export function ExportRecipients({ selection }: { selection: Selection }) {
  const api = useApi();
  const { exported, start, stop } = useExport((cursor, signal) =>
    api.selections.received({ ...selection, limit: 1000, cursor }, { signal }),
  );
  const running = exported !== undefined;
  return (
    <>
      <Button
        icon={Download}
        pending={running}
        onClick={() => void start(FILE)}
        className="max-lg:[&>svg]:hidden"
      >
        {exported ? `Reading ${formatCount(exported)}…` : "Export recipients"}
      </Button>
      {running && (
        <Button variant="ghost" onClick={stop}>
          Stop export
        </Button>
      )}
    </>
  );
}
