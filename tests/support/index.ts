export { startProduct, useProduct, useSharedProduct } from "./product";
export { gate, startReceiver } from "./receiver";
export { BREAKS, startPostgresProxy } from "./postgres-proxy";
