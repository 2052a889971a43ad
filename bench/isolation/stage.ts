import { customersOf, type Customers } from "@/bench/customers";
import { deploy, type Deployment } from "@/bench/deployment";
import type { RegisterCleanup } from "@/bench/cleanup";
import { createClient, type Client } from "@/sdk";
import { BYSTANDERS, equipBystanders } from "./bystanders";

/** A running Hookhaul with its bystanders. */
export interface Stage extends Deployment {
  api: Client;
  customers: Customers;
  keep: RegisterCleanup;
  signal: AbortSignal;
}

export async function setStage(keep: RegisterCleanup, signal: AbortSignal): Promise<Stage> {
  const customers = customersOf(Object.values(BYSTANDERS));
  const deployment = await deploy({ contender: "hookhaul", customers }, keep, signal);
  const { url, adminKey } = deployment.store!.hookhaul;
  const stage = {
    ...deployment,
    api: createClient({ url, key: adminKey, retries: 0 }),
    customers,
    keep,
    signal,
  };
  await equipBystanders(stage);
  return stage;
}
