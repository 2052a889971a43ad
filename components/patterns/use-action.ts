import { useMutation, useQueryClient } from "@tanstack/react-query";
import { toast } from "@/components/ui/toast";

/** A one-click mutation. Shows `done` or the API error in a toast, and refreshes every query. */
export function useAction<Result, Input = void>(
  run: (input: Input) => Promise<Result>,
  done?: string | ((result: Result) => string),
) {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (input: Input) => run(input),
    onSuccess: (result) => done && toast.success(typeof done === "string" ? done : done(result)),
    onError: toast.error,
    onSettled: () => void queries.invalidateQueries(),
  });
}
