"use client";

import { useQuery } from "@tanstack/react-query";
import { CloudOff, LockKeyhole } from "lucide-react";
import { Navigation, type LinkGroup } from "@/components/api-reference/navigation";
import { SectionGroup, Sections, SectionsSkeleton } from "@/components/api-reference/section";
import { clearLinkToken, takeLinkToken } from "@/components/auth/session/link-token";
import { AppShell } from "@/components/patterns/app-shell";
import { PageMessage } from "@/components/patterns/page-message";
import { Button, buttonClass } from "@/components/ui/button";
import { CUSTOMER_DOCS_PATH, type CustomerDocs } from "@/lib/contract/customer-docs";
import { ApiError } from "@/sdk";
import { EventTypeSection, sectionIdOf } from "./event-type-section";
import { GUIDES, Guides } from "./guides";

async function loadDocs(): Promise<CustomerDocs> {
  const token = takeLinkToken();
  const response = await fetch(
    CUSTOMER_DOCS_PATH,
    token ? { headers: { authorization: `Bearer ${token}` } } : {},
  );
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => undefined));
  return response.json();
}

function findLinks({ event_types }: CustomerDocs, query: string): LinkGroup[] {
  const words = query.toLowerCase().split(/\s+/);
  const matches = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  const guides = Object.entries(GUIDES).filter(([, title]) => matches(title));
  const types = event_types.filter(({ name, description }) => matches(`${name} ${description}`));
  return [
    { title: "Getting started", links: guides.map(([id, title]) => ({ id, title })) },
    { title: "Event types", links: types.map(({ name }) => ({ id: sectionIdOf(name), title: name })) },
  ];
}

/** What the operator's customers need to receive its webhooks. */
export function CustomerDocsPage() {
  const query = useQuery({ queryKey: [CUSTOMER_DOCS_PATH], queryFn: loadDocs, staleTime: Infinity });
  const { data: docs, error } = query;
  if (error instanceof ApiError && error.status === 401) {
    return (
      <PageMessage
        icon={LockKeyhole}
        title="Sign in to read the docs"
        detail="If you have no account, open the webhooks portal again and choose Webhook docs there."
      >
        <a href="/sign-in?next=/docs" onClick={clearLinkToken} className={buttonClass("primary")}>
          Sign in
        </a>
      </PageMessage>
    );
  }
  if (error) {
    return (
      <PageMessage
        icon={CloudOff}
        title="The docs could not be loaded"
        detail="Check your connection, then try again."
      >
        <Button variant="primary" onClick={() => query.refetch()}>
          Try again
        </Button>
      </PageMessage>
    );
  }

  const actions = (
    <a href="/reference?audience=tenant" className={buttonClass("secondary")}>
      API reference
    </a>
  );
  const sidebar = docs && (
    <Navigation
      label="Webhook docs"
      searchLabel="Search the docs"
      hint="Try the name of an event type."
      find={(query) => findLinks(docs, query)}
    />
  );
  return (
    <AppShell title="Webhook docs" actions={actions} sidebar={sidebar}>
      {docs ? (
        <Sections>
          <Guides defaults={docs.defaults} />
          <SectionGroup title="Event types">
            {docs.event_types.map((type) => (
              <EventTypeSection key={type.name} type={type} />
            ))}
            {docs.event_types.length === 0 && (
              <p className="py-10 text-muted">No event types are documented yet.</p>
            )}
          </SectionGroup>
        </Sections>
      ) : (
        <SectionsSkeleton label="Loading the docs" />
      )}
    </AppShell>
  );
}
