export * from "@/lib/features/demo/seed";
