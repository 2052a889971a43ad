export { useApi, useCan, useMe } from "./context";
