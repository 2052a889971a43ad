import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { useApiQuery, type LoadData } from "@/components/auth/session";
import { LIVE_REFRESH_MS } from "@/components/patterns/live-list";
import { HOUR_MS } from "@/lib/contract/durations";
import { SUMMARY_KEY } from "./use-summary";

const NEWEST_SHOWN = 3;
const SHOWN_FOR_MS = 24 * HOUR_MS;
const PROGRESS_REFRESH_MS = 1000;

interface Task {
  id: string;
  status: string;
  created_at: string;
}

const isRunning = ({ status }: Task) => status === "running";

/** The running tasks and the newest few, whoever started them. They come from the server, so a reload keeps them. */
export function useRecentTasks<Row extends Task>(key: string, load: LoadData<{ data: Row[] }>) {
  const queries = useQueryClient();
  const query = useApiQuery([key, "recent"], load, {
    refetchInterval: ({ state }) =>
      state.data?.data.some(isRunning) ? PROGRESS_REFRESH_MS : LIVE_REFRESH_MS,
  });
  const isRecent = ({ created_at }: Task) => query.dataUpdatedAt - Date.parse(created_at) < SHOWN_FOR_MS;
  const tasks =
    query.data?.data.filter((task, index) => (index < NEWEST_SHOWN && isRecent(task)) || isRunning(task)) ??
    [];
  const running = tasks.some(isRunning);
  useEffect(() => {
    if (running) return () => void queries.invalidateQueries({ queryKey: [SUMMARY_KEY] });
  }, [running, queries]);
  return { tasks, running, error: query.data ? null : query.error, retry: query.refetch };
}
