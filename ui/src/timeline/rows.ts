// What the timeline draws. A row is never changed in place, so an unchanged one is never redrawn.

import type { ToolCallStatus, ToolKind } from "@agentclientprotocol/sdk";
import type { Attachment, CallMeta, RestoreMarker, StopCause } from "../protocol/generated";

export interface Call extends CallMeta {
  id: string;
  title: string;
  kind: ToolKind;
  status: ToolCallStatus;
  /** A command's output, or the reason for a failure. */
  text: string;
  /** The calls that its subagent made. */
  steps: Call[];
  /** The entry that holds its output and its diff, if they were too large to come with it. */
  abridged: number | null;
}

export interface Checkpoint {
  id: string;
  /** From 1, in the present conversation. */
  number: number;
  prompt: string;
}

interface Streamed {
  messageId: string | null;
  text: string;
}

export type RowContent =
  | { kind: "prompt"; checkpoint: Checkpoint; at: number; attachments: Attachment[] }
  | { kind: "steered"; text: string; attachments: Attachment[] }
  | ({ kind: "message" } & Streamed)
  | ({ kind: "thought" } & Streamed)
  | { kind: "call"; call: Call }
  | { kind: "reads"; calls: Call[] }
  | { kind: "retry"; attempt: number; until: number; reason: string }
  | { kind: "modelChosen"; model: string; why: string | null }
  | { kind: "loaded"; label: string }
  | { kind: "compacting" }
  | { kind: "compacted"; summary: string; before: number; after: number }
  | { kind: "stopped"; cause: StopCause; message: string }
  | { kind: "userEdited"; paths: string[]; more: number }
  | { kind: "restored"; marker: RestoreMarker }
  | { kind: "problem"; message: string };

export type Row = RowContent & {
  id: number;
  /** The number of the checkpoint that the row follows, or 0. */
  turn: number;
  /** The last entry of the journal that it shows, or 0 before there is one. */
  entry: number;
};

export function isRunning(call: Call): boolean {
  return call.status === "pending" || call.status === "in_progress";
}
