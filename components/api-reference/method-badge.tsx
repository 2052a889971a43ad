import { Badge, type Tone } from "@/components/ui/badge";

const TONES: Record<string, Tone> = {
  GET: "success",
  POST: "accent",
  PUT: "warning",
  PATCH: "warning",
  DELETE: "danger",
};

export function MethodBadge({ method }: { method: string }) {
  return (
    <Badge tone={TONES[method]} className="w-13 font-mono text-2xs!">
      {method}
    </Badge>
  );
}
