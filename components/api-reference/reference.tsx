"use client";

import { useQuery } from "@tanstack/react-query";
import { Braces, CloudOff } from "lucide-react";
import type { OpenAPIObject } from "openapi3-ts/oas31";
import { useEffect } from "react";
import { AppShell } from "@/components/patterns/app-shell";
import { PageMessage } from "@/components/patterns/page-message";
import { Badge } from "@/components/ui/badge";
import { Button, buttonClass } from "@/components/ui/button";
import { Skeleton } from "@/components/ui/skeleton";
import { Guides } from "./guides";
import { apiOf, type Api } from "./model/api";
import { Navigation } from "./navigation";
import { LanguageProvider } from "./request-example";
import { RouteSection } from "./route-section";

const DOCUMENT_PATH = "/v1/openapi.json";

async function loadApi(): Promise<Api> {
  const response = await fetch(DOCUMENT_PATH);
  if (!response.ok) throw new Error(`The server responded with status ${response.status}`);
  return apiOf((await response.json()) as OpenAPIObject, location.origin);
}

export function Reference() {
  const {
    data: api,
    error,
    refetch,
  } = useQuery({ queryKey: [DOCUMENT_PATH], queryFn: loadApi, staleTime: Infinity, networkMode: "always" });
  if (error) {
    return (
      <PageMessage
        icon={CloudOff}
        title="The API reference could not be loaded"
        detail={`The request for ${DOCUMENT_PATH} failed. ${error.message}.`}
      >
        <Button variant="primary" onClick={() => refetch()}>
          Try again
        </Button>
      </PageMessage>
    );
  }

  const actions = (
    <>
      {api && <Badge className="max-sm:hidden">v{api.version}</Badge>}
      <a href={DOCUMENT_PATH} className={buttonClass("secondary")}>
        <Braces />
        OpenAPI
      </a>
    </>
  );
  return (
    <AppShell title="API reference" actions={actions} sidebar={api && <Navigation groups={api.groups} />}>
      {api ? <Contents api={api} /> : <Loading />}
    </AppShell>
  );
}

function Contents({ api }: { api: Api }) {
  useEffect(() => {
    // The browser looked for the fragment before its section existed.
    if (location.hash) location.replace(location.hash);
  }, []);
  return (
    <LanguageProvider>
      <Guides baseUrl={api.url} />
      {api.groups.map(({ id, title, routes }) => (
        <div key={id}>
          <h2 className="border-b pt-16 pb-4 text-2xl font-semibold tracking-tight">{title}</h2>
          {routes.map((route) => (
            <RouteSection key={route.id} route={route} baseUrl={api.url} />
          ))}
        </div>
      ))}
    </LanguageProvider>
  );
}

function Loading() {
  return (
    <div
      role="status"
      aria-label="Loading the reference"
      className="grid gap-12 py-10 xl:grid-cols-2 xl:py-14"
    >
      <div className="space-y-4">
        <Skeleton className="h-9 w-56" />
        <Skeleton className="h-4" />
        <Skeleton className="h-4" />
        <Skeleton className="h-4 w-2/3" />
      </div>
      <Skeleton className="h-36" />
    </div>
  );
}
