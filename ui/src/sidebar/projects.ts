// Orders the session list: by project, most recent first, with branches under their origin.

interface Listed {
  id: string;
  folder: string;
  origin: string | null;
  updatedAt: number;
}

export interface Project<S> {
  folder: string;
  entries: { session: S; depth: number }[];
}

export function byProject<S extends Listed>(sessions: Iterable<S>): Project<S>[] {
  const recent = [...sessions].filter((session) => session.folder).sort((a, b) => b.updatedAt - a.updatedAt);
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

  const family = (session: S, depth: number): Project<S>["entries"] => [
    { session, depth },
    ...(branches.get(session) ?? []).flatMap((branch) => family(branch, depth + 1)),
  ];
  const projects = new Map<string, Project<S>>();
  for (const root of roots) {
    const project = projects.get(root.folder) ?? { folder: root.folder, entries: [] };
    project.entries.push(...family(root, 0));
    projects.set(root.folder, project);
  }
  return [...projects.values()];
}
