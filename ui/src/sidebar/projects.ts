// Orders the session list: by project, most recent first, with branches under their origin.

import type { SessionSummary } from "../protocol/generated";

/** What a row of the list needs. The rest is known only of this harness's own sessions. */
export type Listed = Pick<SessionSummary, "id" | "title" | "status" | "updatedAt"> & Partial<SessionSummary>;

export interface Entry<S> {
  session: S;
  depth: number;
}

export interface Project<S> {
  folder: string;
  entries: Entry<S>[];
}

export function nameOf(session: Listed): string {
  return session.title ?? "New session";
}

export function isBusy({ status }: Listed): boolean {
  return status === "working" || status === "needsYou";
}

/** `recent` has the most recently used first. */
export function byProject<S extends Pick<SessionSummary, "id" | "project" | "origin">>(recent: S[]): Project<S>[] {
  const byId = new Map(recent.map((session) => [session.id, session]));
  const branches = new Map<S, S[]>();
  // A family stands where its most recent member would.
  const roots = new Set<S>();
  for (const session of recent) {
    const origin = byId.get(session.origin ?? "");
    if (origin) branches.set(origin, [...(branches.get(origin) ?? []), session]);
    let root = session;
    for (let above = origin; above; above = byId.get(above.origin ?? "")) root = above;
    roots.add(root);
  }

  const family = (session: S, depth: number): Entry<S>[] => [
    { session, depth },
    ...(branches.get(session) ?? []).flatMap((branch) => family(branch, depth + 1)),
  ];
  const projects = new Map<string, Project<S>>();
  for (const root of roots) {
    const project = projects.get(root.project) ?? { folder: root.project, entries: [] };
    project.entries.push(...family(root, 0));
    projects.set(root.project, project);
  }
  return [...projects.values()];
}
