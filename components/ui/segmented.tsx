interface SegmentedProps<Option> {
  label: string;
  options: readonly Option[];
  value: Option;
  onChange(value: NoInfer<Option>): void;
}

export function Segmented<Option extends string>({
  label,
  options,
  value,
  onChange,
}: SegmentedProps<Option>) {
  return (
    <div role="group" aria-label={label} className="flex gap-0.5">
      {options.map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
          className="h-7 rounded-md px-2.5 text-xs font-medium text-muted transition-colors hover:text-ink aria-pressed:bg-fill aria-pressed:text-ink aria-pressed:inset-ring aria-pressed:inset-ring-line-strong"
        >
          {option}
        </button>
      ))}
    </div>
  );
}
