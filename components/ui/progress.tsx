export function Progress({ label, value, max }: { label: string; value: number; max: number }) {
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={value}
      aria-valuemax={max}
      className="h-1.5 overflow-hidden rounded-full bg-line"
    >
      <div
        style={{ width: `${max > 0 ? (100 * value) / max : 0}%` }}
        className="h-full rounded-full bg-accent transition-[width] duration-500"
      />
    </div>
  );
}
