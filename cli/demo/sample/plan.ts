export * from "@/lib/features/demo/plan";
