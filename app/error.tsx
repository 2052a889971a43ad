"use client";

import { TriangleAlert } from "lucide-react";
import { PageMessage } from "@/components/patterns/page-message";
import { Button } from "@/components/ui/button";

export default function PageError({ error, retry }: { error: Error & { digest?: string }; retry(): void }) {
  const detail = error.digest
    ? `Search the server logs for ${error.digest} to find the cause.`
    : "Check the browser console for details.";
  return (
    <PageMessage icon={TriangleAlert} title="Something went wrong" detail={detail}>
      <Button variant="primary" onClick={retry}>
        Try again
      </Button>
    </PageMessage>
  );
}
