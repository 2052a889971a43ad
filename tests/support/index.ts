export { startProduct, useProduct } from "./product";
export { gate, startReceiver } from "./receiver";
