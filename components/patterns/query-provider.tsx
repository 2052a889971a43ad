"use client";

import { QueryClient, QueryClientProvider, type DefaultOptions } from "@tanstack/react-query";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { useState, type ReactNode } from "react";
import { InputGuards } from "@/components/ui/input-guards";
import { Toaster } from "@/components/ui/toast";
import { StaleDataProvider } from "./stale-data";

const isClientError = (error: Error) =>
  "status" in error && Number(error.status) < 500 && error.status !== 429;

// Hookhaul may be on this machine or network, so the browser's offline status is irrelevant.
const defaultOptions: DefaultOptions = {
  queries: { networkMode: "always", retry: (failures, error) => failures < 1 && !isClientError(error) },
  mutations: { networkMode: "always" },
};

export function QueryProvider({ children }: { children: ReactNode }) {
  const [client] = useState(() => new QueryClient({ defaultOptions }));
  return (
    <QueryClientProvider client={client}>
      {/* First, so that it hears of Back before any page does. */}
      <InputGuards />
      <NuqsAdapter>
        <StaleDataProvider>{children}</StaleDataProvider>
      </NuqsAdapter>
      <Toaster />
    </QueryClientProvider>
  );
}
