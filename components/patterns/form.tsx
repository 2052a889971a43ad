import { useMutation, useQueryClient } from "@tanstack/react-query";
import { clsx } from "clsx";
import { CircleAlert } from "lucide-react";
import { createContext, use, useEffect, useId, useRef, useState, type ReactNode } from "react";
import { Button, type ButtonProps } from "@/components/ui/button";
import { ControlContext } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import { invalidField, type FieldError, type HookhaulError } from "@/lib/contract/errors";

const FormContext = createContext({ pending: false, errors: [] as FieldError[], names: new Set<string>() });

const isAbout = (name: string, { field }: FieldError) => field === name || field.startsWith(`${name}.`);

interface FormProps {
  /**
   * Receives the values by field name. A thrown error is shown beside the <Field> that it names, or else above the
   * form, and the input is kept. For client-side validation, throw `invalidField(...)`. Success refreshes every query.
   */
  onSubmit(values: Record<string, string>): Promise<unknown>;
  className?: string;
  children: ReactNode;
}

export function Form({ onSubmit, className, children }: FormProps) {
  const queries = useQueryClient();
  const form = useRef<HTMLFormElement>(null);
  const [names] = useState(() => new Set<string>());
  const { mutate, isPending, error } = useMutation({
    mutationFn(values: Record<string, string>) {
      // Half a date or half a number has the value "", which would pass for a field that was left empty.
      const unfinished = [...form.current!.querySelectorAll("input")].find(
        ({ validity }) => validity.badInput,
      );
      if (unfinished)
        throw invalidField(unfinished.name, "This value is incomplete. Complete it or clear the field.");
      return onSubmit(values);
    },
    onSuccess: () => void queries.invalidateQueries(),
  });
  const errors = (error as Partial<HookhaulError> | null)?.errors ?? [];
  const allPlaced =
    errors.length > 0 && errors.every((each) => [...names].some((name) => isAbout(name, each)));

  useEffect(() => {
    if (!error) return;
    for (const section of form.current!.querySelectorAll<HTMLDetailsElement>("details:has([role=alert])")) {
      section.open = true;
    }
    form.current!.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
    form.current!.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  }, [error]);

  return (
    <form
      ref={form}
      // Before its script has loaded, a GET would put a password into the URL.
      method="post"
      noValidate
      className={clsx("space-y-4", className)}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!isPending)
          mutate(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      }}
    >
      {error && !allPlaced && (
        <Alert tone="danger" role="alert">
          {error.message}
        </Alert>
      )}
      <FormContext value={{ pending: isPending, errors, names }}>{children}</FormContext>
    </form>
  );
}

interface FieldProps {
  /** As the API names it in an error, such as "config.timeout_ms". The control inside gets this name too. */
  name: string;
  label: string;
  hint?: ReactNode;
  optional?: boolean;
  /** For several controls, each with a label of its own. */
  group?: boolean;
  className?: string;
  children: ReactNode;
}

export function Field({ name, label, hint, optional, group, className, children }: FieldProps) {
  const id = useId();
  const { errors, names } = use(FormContext);
  useEffect(() => {
    names.add(name);
    return () => void names.delete(name);
  }, [name, names]);
  const messages = new Set(errors.filter((error) => isAbout(name, error)).map(({ message }) => message));
  const control = { id, name, "aria-invalid": messages.size > 0, "aria-describedby": `${id}-notes` };
  const [Wrapper, Label] = group ? (["fieldset", "legend"] as const) : (["div", "label"] as const);

  return (
    <Wrapper className={clsx("min-w-0", className)}>
      <Label {...(!group && { htmlFor: id })} className="mb-1.5 block text-compact font-medium">
        {label}
        {optional && <span className="font-normal text-muted"> (optional)</span>}
      </Label>
      <ControlContext value={group ? {} : control}>{children}</ControlContext>
      <div id={`${id}-notes`} className="text-compact wrap-anywhere *:mt-1.5">
        {[...messages].map((message) => (
          <p key={message} role="alert" className="flex gap-1.5 text-danger">
            <CircleAlert className="mt-0.75 size-3.5 shrink-0" />
            {message}
          </p>
        ))}
        {hint && <p className="text-muted">{hint}</p>}
      </div>
    </Wrapper>
  );
}

export function SubmitButton(props: Partial<ButtonProps>) {
  return <Button type="submit" variant="primary" pending={use(FormContext).pending} {...props} />;
}
