import { clsx } from "clsx";
import { ChevronDown } from "lucide-react";
import { createContext, use, type ComponentProps, type ReactNode } from "react";

/** What a <Field> tells the control inside it. */
export const ControlContext = createContext<
  Pick<ComponentProps<"input">, "id" | "name" | "aria-invalid" | "aria-describedby">
>({});

// Below 16 px, a phone zooms in on the focused control.
const CONTROL =
  "w-full min-w-0 rounded-md border border-line-strong bg-canvas px-3 text-base shadow-xs -outline-offset-1 placeholder:text-muted disabled:bg-fill disabled:text-muted aria-invalid:border-danger aria-invalid:outline-danger sm:text-sm";

export function Input({ className, ...props }: ComponentProps<"input">) {
  return <input {...use(ControlContext)} className={clsx(CONTROL, "h-9", className)} {...props} />;
}

export function Textarea({ className, ...props }: ComponentProps<"textarea">) {
  return (
    <textarea
      rows={4}
      {...use(ControlContext)}
      className={clsx(CONTROL, "block py-2", className)}
      {...props}
    />
  );
}

export function CodeInput(props: ComponentProps<"input">) {
  return <Input autoComplete="off" spellCheck={false} className="font-mono" {...props} />;
}

export function CodeTextarea(props: ComponentProps<"textarea">) {
  return <Textarea spellCheck={false} className="font-mono" {...props} />;
}

type Choice = readonly [value: string | number, label: string];

export function Options({ choices }: { choices: readonly Choice[] }) {
  return choices.map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

export function Select({ className, ...props }: ComponentProps<"select">) {
  return (
    <span className={clsx("relative flex items-center", className)}>
      <select
        {...use(ControlContext)}
        className={clsx(CONTROL, "h-9 appearance-none truncate pr-8")}
        {...props}
      />
      <ChevronDown className="pointer-events-none absolute right-2.5 size-4 text-muted" />
    </span>
  );
}

interface CheckboxProps extends ComponentProps<"input"> {
  /** If omitted, pass `aria-label`. */
  label?: ReactNode;
  hint?: ReactNode;
  indeterminate?: boolean;
}

/** With `type="radio"`, a radio button. */
export function Checkbox({ label, hint, indeterminate, className, ...props }: CheckboxProps) {
  return (
    <label
      ref={(element) => {
        if (element) element.querySelector("input")!.indeterminate = Boolean(indeterminate);
      }}
      className={clsx("flex cursor-pointer items-start gap-2.5 has-disabled:cursor-default", className)}
    >
      <input type="checkbox" className="my-0.5 size-4 shrink-0 cursor-[inherit] accent-brand" {...props} />
      {label && (
        <span className="min-w-0">
          {label}
          {hint && <span className="block text-compact text-muted">{hint}</span>}
        </span>
      )}
    </label>
  );
}
