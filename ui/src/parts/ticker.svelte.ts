// The time, for a component that shows how much has passed.

/** Call while a component is being made; the ticking ends with it. */
export function ticker(everyMs: number): { readonly now: number } {
  const time = $state({ now: Date.now() });
  $effect(() => {
    const timer = setInterval(() => (time.now = Date.now()), everyMs);
    return () => clearInterval(timer);
  });
  return time;
}
