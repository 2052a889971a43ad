export * from "@/lib/features/demo/event-types";
