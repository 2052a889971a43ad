import { useRouter } from "next/navigation";
import { useEffect, useRef } from "react";

/** For a form that deletes the page's subject. Success refreshes the page's data, so it must wait until the page is gone. */
export function useLeavePage(): (href: string) => Promise<void> {
  const router = useRouter();
  const onLeft = useRef<() => void>(null);
  useEffect(() => () => onLeft.current?.(), []);
  return (href) => {
    router.replace(href);
    return new Promise((resolve) => (onLeft.current = resolve));
  };
}
