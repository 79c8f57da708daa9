// Arranges a restore's plan for reading, and puts it into words.

import type { Doubt, FileAction, PlannedFile, RestorePlan } from "../protocol/generated";
import type { Target } from "../state/dialogs";
import { count } from "../text/format";

/** What a plan is for: a restore, or a worktree's work going into its project or out again. */
export type Subject = Target & { merge?: "in" | "out" };

export type Entry =
  | { kind: "file"; file: PlannedFile }
  | { kind: "group"; doubt: Doubt; files: PlannedFile[] }
  | { kind: "others" }
  | { kind: "uncovered" };

const URGENCY: Record<FileAction, number> = { conflict: 0, merge: 1, revert: 2, recreate: 2, delete: 2 };

/** What needs a decision comes first, so that it is seen among thousands of files. */
export function arrange(plan: RestorePlan): Entry[] {
  const groups = new Map<string, { kind: "group"; doubt: Doubt; files: PlannedFile[] }>();
  const conflicts: Entry[] = [];
  const others: Entry[] = [];
  for (const file of plan.files.toSorted((a, b) => URGENCY[a.action] - URGENCY[b.action])) {
    if (file.action === "conflict") {
      conflicts.push({ kind: "file", file });
    } else if (file.doubt) {
      const group = groups.get(file.doubt.group) ?? { kind: "group", doubt: file.doubt, files: [] };
      group.files.push(file);
      groups.set(file.doubt.group, group);
    } else {
      others.push({ kind: "file", file });
    }
  }
  const doubtful = [...groups.values()].flatMap((group) => [
    group,
    ...group.files.map((file): Entry => ({ kind: "file", file })),
  ]);
  const divider: Entry[] = doubtful.length > 0 && others.length > 0 ? [{ kind: "others" }] : [];
  return [...conflicts, ...doubtful, ...divider, ...others, { kind: "uncovered" }];
}

export function titleOf(target: Target, number: number | undefined, plan: RestorePlan | null): string {
  if (target.toolCallId) return `Undo task ${plan?.tasks[0] ?? ""}`;
  if (target.restoreId) return "Redo";
  if (target.path) return "Take back one file";
  if (target.scope === "turn") return number ? `Undo turn ${number}` : "Undo an earlier turn";
  return number ? `Restore to checkpoint ${number}` : "Restore to an earlier checkpoint";
}

export function summaryOf(target: Target, plan: RestorePlan): string {
  const dropped = `${count(plan.turnsDropped, "turn")} (${count(plan.messagesDropped, "message")})`;
  const uncertain = plan.files.some((file) => file.doubtful || file.action === "conflict");
  const kept = uncertain ? "Check the marked files, which may hold your own edits." : "Your own edits are kept.";
  return [
    plan.turnsReturned > 0 && `Brings back ${count(plan.turnsReturned, "turn")}.`,
    plan.turnsDropped > 0 && `Takes back ${dropped}.`,
    plan.tasks.length === 1 && "The task’s box is cleared, and other tasks stay.",
    plan.tasks.length > 1 && `The boxes of ${plan.tasks.length} tasks are cleared.`,
    !movesConversation(plan) && "The conversation stays.",
    target.scope === "conversation" ? "Files stay as they are." : kept,
    target.restoreId ? "This too can be taken back." : "You can redo this at any time.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function confirmLabel(target: Target, plan: RestorePlan | null, files: number): string {
  const undoes = target.scope === "turn" || target.toolCallId !== undefined;
  const verb = target.restoreId ? "Redo" : target.path ? "Take back" : undoes ? "Undo" : "Restore";
  if (files > 0) return `${verb} ${count(files, "file")}`;
  return plan && movesConversation(plan) ? `${verb} conversation` : verb;
}

export function movesConversation(plan: RestorePlan): boolean {
  return plan.turnsDropped > 0 || plan.turnsReturned > 0;
}
