// Every saved session as a light record, kept current by the harness. Only those that are opened cost more.
/* eslint-disable svelte/prefer-svelte-reactivity -- a map is replaced whole, as a signal for each session would cost too much */

import type { Host } from "../host/host";
import { call, metaOf } from "../protocol/client";
import type { LibraryChange, SessionSummary } from "../protocol/generated";

export class Library {
  #byId = $state.raw<ReadonlyMap<string, SessionSummary>>(new Map());
  /** What has changed since a reading began, which that reading must not put back. */
  #newer = new Map<string, SessionSummary | null>();

  /** The most recently used first. */
  readonly sessions = $derived([...this.#byId.values()].sort((one, other) => other.updatedAt - one.updatedAt));
  /** The folders that can be opened, the most recently used first. */
  readonly recentProjects = $derived([
    ...new Set(
      this.sessions
        .filter(({ tour, cloud, folderMissing }) => !tour && !cloud && !folderMissing)
        .map(({ project }) => project),
    ),
  ]);

  constructor(private readonly host: Host) {}

  get(id: string | undefined): SessionSummary | undefined {
    return this.#byId.get(id ?? "");
  }

  /** Resolves after the first page, with the reading of the rest. */
  async read(): Promise<{ rest: Promise<void> }> {
    if (this.host.offers("_belay/library/watch")) await call(this.host, "_belay/library/watch", {});
    const newer = (this.#newer = new Map());
    const read = new Map<string, SessionSummary>();
    const page = async (cursor?: string): Promise<string | null | undefined> => {
      const answer = await call(this.host, "session/list", { cursor });
      for (const info of answer.sessions) {
        const summary = metaOf<SessionSummary>(info);
        if (summary) read.set(summary.id, summary);
      }
      return answer.nextCursor;
    };
    const rest = async (cursor: string | null | undefined): Promise<void> => {
      if (!cursor) return;
      while (cursor) cursor = await page(cursor);
      if (newer === this.#newer) this.#byId = changed(read, newer);
    };
    const next = await page();
    this.#byId = changed(next ? new Map([...this.#byId, ...read]) : read, newer);
    return { rest: rest(next) };
  }

  /** For what nobody announces, such as a folder that has gone. */
  refresh(): void {
    this.read()
      .then(({ rest }) => rest)
      .catch(reportError);
  }

  /** A harness that announces no changes is asked again whenever a session stirs. */
  stirred(): void {
    if (!this.host.offers("_belay/library/watch")) this.refresh();
  }

  follow({ sessions, removed }: LibraryChange): void {
    const changes = new Map<string, SessionSummary | null>(sessions.map((session) => [session.id, session]));
    for (const id of removed) changes.set(id, null);
    for (const [id, session] of changes) this.#newer.set(id, session);
    this.#byId = changed(this.#byId, changes);
  }
}

function changed(
  sessions: ReadonlyMap<string, SessionSummary>,
  changes: ReadonlyMap<string, SessionSummary | null>,
): ReadonlyMap<string, SessionSummary> {
  const all = new Map(sessions);
  for (const [id, session] of changes) {
    if (session) all.set(id, session);
    else all.delete(id);
  }
  return all;
}
