import { KeyRound } from "lucide-react";
import { CodeBlock } from "@/components/patterns/code-block";
import { Badge } from "@/components/ui/badge";
import { FieldList, ShapeDetails } from "./fields";
import { MethodBadge } from "./method-badge";
import type { Route } from "./model/api";
import { SESSION_ONLY_ROUTES } from "./model/example-fields";
import { curlExample, responseExample, sdkExample } from "./model/examples";
import { Prose } from "./prose";
import { RequestExample } from "./request-example";
import { Part, Section } from "./section";

export function RouteSection({ route, baseUrl }: { route: Route; baseUrl: string }) {
  const { response } = route;
  const requestParts = {
    "Path parameters": route.pathFields,
    "Query parameters": route.queryFields,
    Headers: route.headerFields,
    "Request body": route.body?.fields ?? [],
  };
  return (
    <Section
      id={route.id}
      title={route.summary}
      heading="h3"
      lead={
        <>
          <div className="flex flex-wrap items-center gap-2">
            <MethodBadge method={route.method} />
            <code className="mr-auto text-compact wrap-anywhere">{route.path}</code>
            {route.scopes.map((scope, index) => (
              <Badge key={scope} icon={KeyRound}>
                {index > 0 && "or "}
                {scope} scope
              </Badge>
            ))}
          </div>
          {route.description && <Prose>{route.description}</Prose>}
        </>
      }
      examples={
        <>
          {SESSION_ONLY_ROUTES.includes(route.id) ? (
            <Prose>Only a signed-in user can call this route, from the portal. API keys are rejected.</Prose>
          ) : (
            <RequestExample code={{ curl: curlExample(route, baseUrl), TypeScript: sdkExample(route) }} />
          )}
          {response && <CodeBlock label="Example response" code={responseExample(response)} />}
        </>
      }
    >
      {Object.entries(requestParts).map(
        ([title, fields]) =>
          fields.length > 0 && (
            <Part key={title} title={title}>
              <FieldList fields={fields} side="request" />
            </Part>
          ),
      )}
      <Part title="Response">
        <div className="space-y-2 pt-3">
          {route.statuses.map(({ code, description }) => (
            <p key={code} className="flex items-baseline gap-2 text-muted">
              <Badge tone="success">{code}</Badge>
              {description}
            </p>
          ))}
          {response && <ShapeDetails shape={response} side="response" />}
        </div>
      </Part>
    </Section>
  );
}
