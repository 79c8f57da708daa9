// What the marker under the pointer would take back.

import type { Row } from "./rows";

export interface Reach {
  turn: number;
  /** Undo reaches one turn; Restore and Rewind reach every turn from there on. */
  onward: boolean;
}

export function isDimmed(row: Row, reach: Reach | null): boolean {
  if (!reach) return false;
  if (row.turn === reach.turn && row.kind === "prompt") return false;
  // The user's own edits are never taken back.
  if (row.kind === "userEdited") return false;
  return reach.onward ? row.turn >= reach.turn : row.turn === reach.turn;
}
