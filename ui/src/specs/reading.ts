// Reads a spec again and again. Only the tasks that have changed are sent, and the rest keep their identity.

import type { Host } from "../host/host";
import { call } from "../protocol/client";
import type { Spec, SpecTask } from "../protocol/generated";

export function specReader(host: Host): (sessionId: string, name: string) => Promise<Spec> {
  let latest = new Map<string, SpecTask[]>();
  return async (sessionId, name) => {
    const known = latest;
    const spec = await call(host, "_belay/spec/get", { sessionId, name, known: [...known.keys()] });
    let sent = 0;
    latest = new Map(
      spec.batches.map(({ digest, count }) => [digest, known.get(digest) ?? spec.tasks.slice(sent, (sent += count))]),
    );
    return { ...spec, tasks: [...latest.values()].flat() };
  };
}
