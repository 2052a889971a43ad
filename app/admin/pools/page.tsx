export const metadata = { title: "Pools" };

export { PoolsPage as default } from "@/components/pools/pools-page";
