import "@fontsource-variable/inter";
import "./globals.css";
import type { Metadata } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { SiteProvider } from "@/components/patterns/brand/site";
import { QueryProvider } from "@/components/patterns/query-provider";
import { SITE_HEADER, type Site } from "@/lib/contract/site";

// A prerendered page could not carry the request's nonce.
export const dynamic = "force-dynamic";

const readSite = async () => JSON.parse(decodeURIComponent((await headers()).get(SITE_HEADER)!)) as Site;

export async function generateMetadata(): Promise<Metadata> {
  const { name, logoUrl } = await readSite();
  return { title: { default: name, template: `%s · ${name}` }, ...(logoUrl && { icons: logoUrl }) };
}

export default async function RootLayout({ children }: { children: ReactNode }) {
  const site = await readSite();
  const nonce = /'nonce-(.+?)'/.exec((await headers()).get("content-security-policy")!)?.[1];
  return (
    <html lang="en">
      <body>
        {site.color && <style nonce={nonce}>{`html:root{--brand:${site.color}}`}</style>}
        <SiteProvider site={site}>
          <QueryProvider>{children}</QueryProvider>
        </SiteProvider>
      </body>
    </html>
  );
}
