import { expect, test } from "vitest";
import { readCommand } from "./commands";

const checkpoints = [1, 2].map((number) => ({ id: `c${number}`, number, prompt: "" }));

test.each([
  ["/restore", { kind: "restore", checkpointId: "c2", scope: "all" }],
  [" /restore 1 files ", { kind: "restore", checkpointId: "c1", scope: "files" }],
  ["/undo", { kind: "undoLast" }],
  ["/undo 1", { kind: "restore", checkpointId: "c1", scope: "turn" }],
  ["/rewind 1", { kind: "rewind", checkpoint: checkpoints[0] }],
  ["/restore 0", { kind: "refused", message: "There is no checkpoint 0." }],
  ["/redo", { kind: "refused", message: "There is no restore to redo." }],
  ["/redo 7", { kind: "redo", restoreId: "7" }],
  ["/undo the rename", { kind: "refused", message: "Write it as: /undo [checkpoint number]" }],
  ["/compact", { kind: "compact" }],
  ["/undone is a route", null],
])("%s", (text, command) => {
  expect(readCommand(text, checkpoints, [])).toEqual(command);
});
