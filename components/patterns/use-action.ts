import { useMutation, useQueryClient, type UseMutationOptions } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { toast } from "@/components/ui/toast";
import { forgetKeys, runAction } from "./idempotency-keys";

/** A mutation that takes effect once, however often the user starts it or tries it again. */
export function useIdempotentMutation<Result, Input>(
  run: (input: Input) => Promise<Result>,
  options: UseMutationOptions<Result, Error, Input>,
) {
  const [unfinished] = useState(() => new Set<string>());
  // `isPending` changes only with the next render, which a quick second click does not wait for.
  const [started] = useState(() => new Set<string | undefined>());
  const queries = useQueryClient();
  useEffect(
    () => () => {
      // Opening the form again is a new intent, so the page must show what a lost response may have hidden.
      forgetKeys(unfinished);
      if (unfinished.size > 0) void queries.invalidateQueries();
    },
    [unfinished, queries],
  );
  const mutation = useMutation({
    ...options,
    mutationFn: (input: Input) =>
      runAction(() => run(input), unfinished).finally(() => started.delete(JSON.stringify(input))),
  });
  const mutate: typeof mutation.mutate = (...call) => {
    const id = JSON.stringify(call[0]);
    if (started.has(id)) return;
    started.add(id);
    mutation.mutate(...call);
  };
  return { ...mutation, mutate };
}

/** A one-click mutation. Shows `done` or the API error in a toast, and refreshes every query. */
export function useAction<Result, Input = void>(
  run: (input: Input) => Promise<Result>,
  done?: string | ((result: Result) => string),
) {
  const queries = useQueryClient();
  return useIdempotentMutation(run, {
    onSuccess: (result) => done && toast.success(typeof done === "string" ? done : done(result)),
    onError: toast.error,
    onSettled: () => void queries.invalidateQueries(),
  });
}
