import { useId, type ComponentProps } from "react";
import { CodeInput } from "@/components/ui/input";

/** Free text in a fixed-width font, with the browser's own list of suggestions. */
export function AutocompleteInput({
  suggestions,
  ...props
}: ComponentProps<"input"> & { suggestions: string[] }) {
  const id = useId();
  return (
    <>
      <CodeInput list={id} autoCapitalize="none" {...props} />
      <datalist id={id}>
        {suggestions.map((suggestion) => (
          <option key={suggestion} value={suggestion} />
        ))}
      </datalist>
    </>
  );
}
