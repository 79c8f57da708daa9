// The slash commands that the window answers itself, with a dialog or an action.

import type { Scope } from "../protocol/generated";
import type { Checkpoint, Row } from "../timeline/rows";

export const COMMANDS = [
  { name: "/checkpoints", hint: "List this session’s checkpoints" },
  { name: "/restore", hint: "Go back to the last checkpoint, or to one by number" },
  { name: "/undo", hint: "Take back the files of the last turn that changed any" },
  { name: "/redo", hint: "Bring back what the last restore took" },
  { name: "/rewind", hint: "Branch a new session before a prompt" },
  { name: "/compact", hint: "Replace the older conversation with a summary" },
];

export type Command =
  | { kind: "checkpoints" }
  | { kind: "compact" }
  | { kind: "undoLast" }
  | { kind: "restore"; checkpointId: string; scope: Scope }
  | { kind: "redo"; restoreId: string }
  | { kind: "rewind"; checkpoint: Checkpoint }
  | { kind: "refused"; message: string };

/** Null for an ordinary prompt. */
export function readCommand(text: string, checkpoints: Checkpoint[], rows: Row[]): Command | null {
  const [name = "", ...words] = text.trim().split(/\s+/);
  if (!COMMANDS.some((command) => command.name === name)) return null;

  const takesNumber = ["/restore", "/undo", "/redo", "/rewind"].includes(name);
  const number = takesNumber && /^\d+$/.test(words[0] ?? "") ? Number(words.shift()) : null;
  const scopes: Scope[] = name === "/restore" ? ["all", "files", "conversation"] : [];
  const scope = scopes.find((known) => known === words[0]);
  if (words.length > (scope ? 1 : 0)) {
    const usage = [
      name,
      takesNumber && (name === "/redo" ? "[restore number]" : "[checkpoint number]"),
      scopes.length > 0 && "[files or conversation]",
    ];
    return refused(`Write it as: ${usage.filter(Boolean).join(" ")}`);
  }

  if (name === "/checkpoints") return { kind: "checkpoints" };
  if (name === "/compact") return { kind: "compact" };
  if (name === "/redo") {
    if (number !== null) return { kind: "redo", restoreId: String(number) };
    const row = rows.findLast((candidate) => candidate.kind === "restored");
    return row ? { kind: "redo", restoreId: row.marker.restoreId } : refused("There is no restore to redo.");
  }
  const checkpoint = number === null ? checkpoints.at(-1) : checkpoints.find((known) => known.number === number);
  if (!checkpoint) return refused(`There is no checkpoint ${number ?? "yet"}.`);
  if (name === "/rewind") return { kind: "rewind", checkpoint };
  if (name === "/undo" && number === null) return { kind: "undoLast" };
  return { kind: "restore", checkpointId: checkpoint.id, scope: name === "/undo" ? "turn" : (scope ?? "all") };
}

function refused(message: string): Command {
  return { kind: "refused", message };
}
