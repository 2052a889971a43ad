import { useQueryClient } from "@tanstack/react-query";
import { clsx } from "clsx";
import { CircleAlert } from "lucide-react";
import { createContext, use, useEffect, useId, useRef, useState, type ReactNode } from "react";
import { SessionContext } from "@/components/auth/session";
import { Button, type ButtonProps } from "@/components/ui/button";
import { errorText, fieldErrorText, type Unit } from "@/components/ui/error-text";
import { ControlContext } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import { toast } from "@/components/ui/toast";
import { useUnsavedChanges } from "@/components/ui/unsaved-changes";
import { invalidField, invalidFields, type FieldError, type HookhaulError } from "@/lib/contract/errors";
import { useIdempotentMutation } from "./use-action";
import { useFormChanges } from "./use-form-changes";

/** The names of the API's fields that each visible <Field> stands for, by its id. */
type FieldNames = Map<string, string[]>;

const FormContext = createContext({
  pending: false,
  errors: [] as (FieldError & { fieldId: string | undefined })[],
  fields: new Map() as FieldNames,
});

const isWithin = (path: string, parent: string) => `${path}.`.startsWith(`${parent}.`);

/** The innermost field that contains `path`, or else the first field within it. */
function fieldIdFor(path: string, fields: FieldNames): string | undefined {
  const named = [...fields].flatMap(([id, names]) => names.map((name) => ({ id, name })));
  const [innermost] = named
    .filter(({ name }) => isWithin(path, name))
    .sort((a, b) => b.name.length - a.name.length);
  return (innermost ?? named.find(({ name }) => isWithin(name, path)))?.id;
}

interface FormProps {
  /**
   * Receives the values by field name. A thrown error is shown beside the <Field> that it names, or else above the
   * form, and the input is kept. For client-side validation, throw `invalidField(...)`. Success refreshes every query.
   */
  onSubmit(values: Record<string, string>): Promise<unknown>;
  /** Whether leaving would lose work. By default, whether the user has changed a control since the last save. */
  unsaved?: boolean | undefined;
  className?: string;
  children: ReactNode;
}

export function Form({ onSubmit, unsaved, className, children }: FormProps) {
  const queries = useQueryClient();
  const form = useRef<HTMLFormElement>(null);
  const focused = useRef<HTMLElement>(null);
  const [fields] = useState<FieldNames>(() => new Map());
  const changes = useFormChanges();

  async function submit(values: Record<string, string>) {
    // Half a date or half a number has the value "", which would pass for a field that was left empty.
    const unfinished = [...form.current!.querySelectorAll("input")].find(({ validity }) => validity.badInput);
    if (unfinished)
      throw invalidField(unfinished.name, "This value is incomplete. Complete it or clear the field.");
    // `onSubmit` may leave the page before it returns.
    const markUnsaved = changes.markSaved(form.current!);
    try {
      return await onSubmit(values);
    } catch (error) {
      markUnsaved();
      throw error;
    }
  }
  const { mutate, isPending, error } = useIdempotentMutation(submit, {
    onSuccess: () => void queries.invalidateQueries(),
    onError: (error) => form.current ?? toast.error(error),
  });
  // The sign-in pages have no work to lose.
  const isSignedIn = use(SessionContext) !== undefined;
  useUnsavedChanges(() => {
    if (!isSignedIn || unsaved === false) return false;
    // During a save, only what was typed since is at risk.
    return (unsaved && !isPending) || changes.isChanged();
  });

  const errors = ((error as Partial<HookhaulError> | null)?.errors ?? []).map((each) => ({
    ...each,
    fieldId: fieldIdFor(each.field, fields),
  }));
  const unplaced = errors.filter(({ fieldId }) => !fieldId);

  useEffect(() => {
    if (!error) return;
    for (const section of form.current!.querySelectorAll<HTMLDetailsElement>("details:has([role=alert])")) {
      section.open = true;
    }
    (form.current!.querySelector<HTMLElement>("[aria-invalid=true]") ?? focused.current)?.focus();
    form.current!.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  }, [error]);

  return (
    <form
      ref={form}
      // Before its script has loaded, a GET would put a password into the URL.
      method="post"
      noValidate
      className={clsx("space-y-4", className)}
      {...changes.handlers}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (isPending) return;
        focused.current = document.activeElement as HTMLElement | null;
        mutate(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      }}
    >
      {error && (errors.length === 0 || unplaced.length > 0) && (
        <Alert tone="danger" role="alert">
          {errorText(errors.length > 0 ? invalidFields(unplaced) : error)}
        </Alert>
      )}
      <FormContext value={{ pending: isPending, errors, fields }}>{children}</FormContext>
    </form>
  );
}

/** Locks the fields of a form that closes when it succeeds, since whatever is typed during the save would be lost. */
export function LockedWhileSaving({ children }: { children: ReactNode }) {
  return (
    <fieldset disabled={use(FormContext).pending} className="min-w-0 space-y-4 empty:hidden">
      {children}
    </fieldset>
  );
}

interface FieldProps {
  /** As the API names it in an error, such as "config.timeout_ms". The control inside gets this name too. */
  name: string;
  /** Other fields of the API whose errors belong here, because they have no control or it is hidden. */
  errorsOf?: string[] | undefined;
  /** States the API's limits in the unit that the user types. */
  unit?: Unit | undefined;
  /** Rewords an error. Return nothing for the usual wording. */
  describeError?: ((error: FieldError) => string | false | undefined) | undefined;
  label: string;
  hint?: ReactNode;
  optional?: boolean;
  /** For several controls, each with a label of its own. */
  group?: boolean;
  className?: string;
  children: ReactNode;
}

export function Field(props: FieldProps) {
  const {
    name,
    errorsOf = [],
    unit,
    describeError,
    label,
    hint,
    optional,
    group,
    className,
    children,
  } = props;
  const id = useId();
  const { errors, fields } = use(FormContext);
  useEffect(() => void fields.set(id, [name, ...errorsOf]));
  useEffect(() => () => void fields.delete(id), [id, fields]);
  const messages = new Set(
    errors
      .filter(({ fieldId }) => fieldId === id)
      .map((error) => describeError?.(error) || fieldErrorText(error, unit)),
  );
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
