export { ApiError, createClient, type Client, type ClientOptions, type RequestOptions } from "./client";
export { RawJson } from "@/lib/contract/raw-json";
