// Turns a spec's tasks into the rows of its tree, and puts a spec into words.

import type { Spec, SpecRequirement, SpecSummary, SpecTask, TaskState } from "../protocol/generated";

export interface TaskRow {
  kind: "task";
  task: SpecTask;
  /** A group's is that of the tasks under it. */
  state: TaskState;
  done: number;
  total: number;
}

interface SectionRow {
  kind: "section";
  index: number;
  title: string;
  /** Its outermost tasks that have work left. */
  left: string[];
}

export type TreeRow = TaskRow | SectionRow;

/** What a group shows of its tasks' states, the most pressing first. */
const PRESSING: TaskState[] = ["running", "failed", "unfinished", "queued"];

/** A row that is as it was in `earlier` keeps its identity, and so is not drawn again. */
export function rowsOf({ tasks, sections }: Spec, folded: ReadonlySet<string>, earlier: TreeRow[] = []): TreeRow[] {
  const all = tasks.map((task): TaskRow => ({ kind: "task", task, state: task.state, done: 0, total: 0 }));
  const above: TaskRow[] = [];
  for (const row of all) {
    above.length = row.task.depth;
    if (row.task.leaf) above.forEach((group) => group.task.leaf || count(group, row));
    above.push(row);
  }
  // One heading over all the tasks says nothing.
  const titled = new Set(tasks.filter(({ depth }) => depth === 0).map(({ section }) => section)).size > 1;
  const rows: TreeRow[] = [];
  let section: SectionRow | undefined;
  let hiddenBelow = Infinity;
  for (const row of all) {
    const { id, depth, leaf, optional, section: index } = row.task;
    if (!leaf && row.total > 0 && !PRESSING.includes(row.state)) {
      row.state = row.done === row.total ? "done" : "notStarted";
    }
    if (depth > hiddenBelow) continue;
    hiddenBelow = folded.has(id) ? depth : Infinity;
    if (titled && depth === 0 && index !== null && index !== section?.index) {
      section = { kind: "section", index, title: sections[index] ?? "", left: [] };
      rows.push(section);
    }
    if (depth === 0 && row.state !== "done" && !optional) section?.left.push(id);
    const before = earlier[rows.length];
    rows.push(before?.kind === "task" && isSame(before, row) ? before : row);
  }
  return rows;
}

function isSame(one: TaskRow, other: TaskRow): boolean {
  return one.task === other.task && one.state === other.state && one.done === other.done && one.total === other.total;
}

function count(group: TaskRow, { task, state }: TaskRow): void {
  if (state === "done") group.done++;
  if (state === "done" || task.optional === group.task.optional) group.total++;
  group.state = PRESSING.find((pressing) => pressing === state || pressing === group.state) ?? group.state;
}

/** A citation of `2` stands for all of requirement 2. */
export function citedBy(task: SpecTask, requirements: SpecRequirement[]): SpecRequirement[] {
  return requirements.filter(({ id }) => task.cites.some((cited) => id === cited || id.startsWith(`${cited}.`)));
}

export function standing({ done, total, documents }: SpecSummary): string {
  if (total > 0) return `${done} of ${total}`;
  const missing = documents.find(({ path }) => path === null);
  return missing ? `No ${documentName(missing.file).toLowerCase()} yet` : "No tasks";
}

export function documentName(file: string): string {
  return file.charAt(0).toUpperCase() + file.slice(1, -".md".length);
}

export const STATES: Record<TaskState, string> = {
  notStarted: "Not started",
  queued: "Queued",
  running: "Running",
  unfinished: "Unfinished",
  failed: "Failed",
  done: "Done",
};
