import "@fontsource-variable/inter";
import "./globals.css";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { QueryProvider } from "@/components/patterns/query-provider";

// A prerendered page could not carry the request's nonce.
export const dynamic = "force-dynamic";

export const metadata: Metadata = { title: { default: "Hookhaul", template: "%s · Hookhaul" } };

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body>
        <QueryProvider>{children}</QueryProvider>
      </body>
    </html>
  );
}
