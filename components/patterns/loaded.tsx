import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Skeleton } from "@/components/ui/skeleton";
import { ErrorState } from "./empty-state";

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  /** Classes that give the skeleton the size of what is coming. */
  skeleton?: string;
  children?(data: Data): ReactNode;
}

/** A query's data, or its skeleton, or its error. */
export function Loaded<Data>({ query, skeleton = "h-40", children }: LoadedProps<Data>) {
  if (query.data !== undefined) return children?.(query.data);
  if (query.error) return <ErrorState error={query.error} retry={query.refetch} />;
  return (
    <div role="status" aria-label="Loading">
      <Skeleton className={skeleton} />
    </div>
  );
}
