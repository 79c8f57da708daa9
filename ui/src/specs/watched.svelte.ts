// Something that is read from a spec's files, and read again whenever they change.

import type { Host } from "../host/host";
import { call, messageOf } from "../protocol/client";
import type { Session } from "../state/session.svelte";

interface Watched<T> {
  readonly value: T | undefined;
  readonly problem: string | null;
  retry(): void;
}

/** Lasts as long as the component that calls it. With no name, it watches every spec. */
export function watched<T>(
  host: Host,
  session: () => Session,
  name: () => string | undefined,
  read: () => Promise<T>,
): Watched<T> {
  let value = $state.raw<T>();
  let problem = $state<string | null>(null);
  let attempts = $state(0);

  async function follow(watch: { sessionId: string; name?: string }, stop: AbortSignal): Promise<void> {
    const stopped = (): boolean => stop.aborted;
    let known: string | undefined;
    while (!stopped()) {
      const { revision } = await call(host, "_belay/spec/watch", { ...watch, revision: known });
      if (revision === known || stopped()) continue;
      known = revision;
      // A file that cannot be read now may be readable after its next change.
      const outcome = await read().then(
        (found) => ({ found }),
        (error: unknown) => ({ failure: messageOf(error) }),
      );
      // A long answer has taken this frame's time to parse.
      await new Promise(requestAnimationFrame);
      if (stopped()) return;
      [value, problem] = "found" in outcome ? [outcome.found, null] : [undefined, outcome.failure];
    }
  }

  $effect(() => {
    if (session().link !== "open" || attempts < 0) return;
    const stop = new AbortController();
    follow({ sessionId: session().id, name: name() }, stop.signal).catch((error: unknown) => {
      if (!stop.signal.aborted) [value, problem] = [undefined, messageOf(error)];
    });
    return () => stop.abort();
  });

  return {
    get value() {
      return value;
    },
    get problem() {
      return problem;
    },
    retry: () => attempts++,
  };
}
