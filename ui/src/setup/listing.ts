// Arranges a report for the tab: its groups, each server's live state, and each problem beside its file.

import type { McpStatus, SetupItem, SetupProblem, SetupReport } from "../protocol/generated";

const GROUPS = [
  ["steering", "Steering", "What the agent should always know about this project."],
  ["skills", "Skills", ""],
  ["prompts", "Prompts", ""],
  ["agents", "Agents", ""],
  ["hooks", "Hooks", ""],
  ["mcpServers", "MCP servers", "Give the agent the tools of other programs and services."],
  ["powers", "Powers", "Guides and tools in one package, loaded only when they are needed."],
] as const;

export type GroupId = (typeof GROUPS)[number][0];

export interface Entry extends SetupItem {
  key: string;
  problems: SetupProblem[];
  /** Set for a hook that runs only when the user says so. */
  manual?: boolean;
  /** Set for a server that is in force. */
  live?: McpStatus;
}

export interface Group {
  id: GroupId;
  title: string;
  /** What the group is for, if the tab can add to it. Any other is left out while it is empty. */
  invitation: string;
  /** Those with problems come first. */
  entries: Entry[];
}

/** `loose` has the problems of files that gave no entry, or several. */
export function arrange(report: SetupReport, servers: McpStatus[]): { groups: Group[]; loose: SetupProblem[] } {
  const groups = GROUPS.map(([id, title, invitation]): Group => {
    const items = id === "mcpServers" ? withLive(report.mcpServers, servers) : report[id];
    return { id, title, invitation, entries: keyed(items) };
  });
  const byPath = new Map<string, Entry | null>();
  for (const entry of groups.flatMap((group) => group.entries)) {
    byPath.set(entry.path, byPath.has(entry.path) ? null : entry);
  }
  const loose: SetupProblem[] = [];
  for (const problem of report.problems) (byPath.get(problem.path)?.problems ?? loose).push(problem);
  for (const { entries } of groups) entries.sort((a, b) => Math.sign(b.problems.length) - Math.sign(a.problems.length));
  return { groups, loose };
}

/** A Power's servers, once it is activated, are in force without being in the report. */
function withLive(items: SetupItem[], servers: McpStatus[]): (SetupItem & { live?: McpStatus })[] {
  const same = (item: SetupItem, live: McpStatus): boolean => item.name === live.name && item.path === live.path;
  const others = servers.filter((live) => !items.some((item) => same(item, live)));
  return [
    ...items.map((item) => ({ ...item, live: servers.find((live) => same(item, live)) })),
    ...others.map((live) => ({
      name: live.name,
      description: "",
      path: live.path ?? "",
      line: null,
      scope: "global" as const,
      state: "active" as const,
      why: "For this session",
      tokens: 0,
      tokensOnUse: 0,
      runs: live.target,
      live,
    })),
  ];
}

/** Keys outlast a refresh, so an open entry stays open. One file may hold two hooks of one name. */
function keyed(items: SetupItem[]): Entry[] {
  const seen = new Map<string, number>();
  return items.map((item) => {
    const name = `${item.path} ${item.name}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return { ...item, key: `${name} ${seen.get(name)}`, problems: [] };
  });
}

/** A path from the project's folder, if it is inside it. */
export function shortPath(path: string, project: string): string {
  const inside = path.startsWith(project) && /[\\/]/.test(path.charAt(project.length));
  return (inside ? path.slice(project.length + 1) : path).replaceAll("\\", "/");
}
