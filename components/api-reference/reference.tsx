"use client";

import { useQuery } from "@tanstack/react-query";
import { Braces, CloudOff } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { OpenAPIObject } from "openapi3-ts/oas31";
import { AppShell } from "@/components/patterns/app-shell";
import { PageMessage } from "@/components/patterns/page-message";
import { Badge } from "@/components/ui/badge";
import { Button, buttonClass } from "@/components/ui/button";
import { GUIDES, Guides } from "./guides";
import { apiOf, search, type Api } from "./model/api";
import { Navigation, type LinkGroup } from "./navigation";
import { LanguageProvider } from "./request-example";
import { RouteSection } from "./route-section";
import { SectionGroup, Sections, SectionsSkeleton } from "./section";

const DOCUMENT_PATH = "/v1/openapi.json";

async function loadApi(path: string): Promise<Api> {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`The server responded with status ${response.status}`);
  return apiOf((await response.json()) as OpenAPIObject, location.origin);
}

export function Reference() {
  const path = DOCUMENT_PATH + (useSearchParams().get("audience") === "tenant" ? "?audience=tenant" : "");
  const {
    data: api,
    error,
    refetch,
  } = useQuery({
    queryKey: [path],
    queryFn: () => loadApi(path),
    staleTime: Infinity,
    networkMode: "always",
  });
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
      <a href={path} className={buttonClass("secondary")}>
        <Braces />
        OpenAPI
      </a>
    </>
  );
  const sidebar = api && (
    <Navigation
      label="API reference"
      searchLabel="Search the API"
      hint="Try a path, a method or a field name."
      find={(query) => findLinks(api, query)}
    />
  );
  return (
    <AppShell title="API reference" actions={actions} sidebar={sidebar}>
      {api ? <Contents api={api} /> : <SectionsSkeleton label="Loading the reference" />}
    </AppShell>
  );
}

function findLinks({ groups }: Api, query: string): LinkGroup[] {
  const guides = Object.entries(GUIDES).filter(([, title]) =>
    title.toLowerCase().includes(query.trim().toLowerCase()),
  );
  return [
    { title: "Getting started", links: guides.map(([id, title]) => ({ id, title })) },
    ...search(groups, query).map(({ title, routes }) => ({
      title,
      links: routes.map(({ id, summary, method }) => ({ id, title: summary, method })),
    })),
  ];
}

function Contents({ api }: { api: Api }) {
  return (
    <Sections>
      <LanguageProvider>
        <Guides api={api} />
        {api.groups.map(({ id, title, routes }) => (
          <SectionGroup key={id} title={title}>
            {routes.map((route) => (
              <RouteSection key={route.id} route={route} baseUrl={api.url} />
            ))}
          </SectionGroup>
        ))}
      </LanguageProvider>
    </Sections>
  );
}
