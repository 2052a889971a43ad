import { useMutation } from "@tanstack/react-query";
import { useSite } from "@/components/patterns/brand/site";
import { Button } from "@/components/ui/button";
import { toast } from "@/components/ui/toast";
import { signInWithProvider } from "./requests";

/** Must be inside a form. Forwards the form's link token and email, but never the password. */
export function SingleSignOn() {
  const { singleSignOn } = useSite();
  const { mutate, isPending } = useMutation({
    mutationFn(form: HTMLFormElement) {
      const fields = [...new FormData(form)].filter(([name]) => name !== "password");
      return signInWithProvider(Object.fromEntries(fields) as Record<string, string>);
    },
    onError: toast.error,
  });
  if (!singleSignOn) return null;
  return (
    <>
      <p className="flex items-center gap-3 text-xs text-muted before:flex-1 before:border-t before:border-line after:flex-1 after:border-t after:border-line">
        or
      </p>
      <Button
        pending={isPending}
        onClick={({ currentTarget }) => mutate(currentTarget.form!)}
        className="h-9 w-full"
      >
        Continue with {singleSignOn}
      </Button>
    </>
  );
}
