export function Terms({ meanings }: { meanings: [string, string][] }) {
  return (
    <dl className="mt-5 grid grid-cols-1 gap-x-6 divide-y rounded-lg border sm:grid-cols-[auto_1fr]">
      {meanings.map(([term, meaning]) => (
        <div key={term} className="col-span-full grid grid-cols-subgrid items-baseline gap-y-1 px-3 py-2">
          <dt className="font-mono text-xs font-semibold">{term}</dt>
          <dd className="text-compact text-muted">{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}
