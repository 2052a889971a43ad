export { startProduct, useProduct } from "./product";
export { gate, startReceiver } from "./receiver";
export { startPostgresProxy } from "./postgres-proxy";
