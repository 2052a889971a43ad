"use client";

import { TriangleAlert } from "lucide-react";
import { PageMessage } from "@/components/patterns/page-message";
import { Button } from "@/components/ui/button";

export default function PageError({ error, retry }: { error: Error & { digest?: string }; retry(): void }) {
  const detail = error.digest
    ? `The server's log has the cause, under ${error.digest}.`
    : "The browser's console has the cause.";
  return (
    <PageMessage icon={TriangleAlert} title="This page failed" detail={detail}>
      <Button variant="primary" onClick={retry}>
        Try again
      </Button>
    </PageMessage>
  );
}
