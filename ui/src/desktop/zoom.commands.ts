// Zoom, which a browser does by itself.

import type { Command } from "../commands/list";
import { messageOf } from "../protocol/client";
import type { App } from "../state/app.svelte";

const STEPS = [
  ["in", "Zoom in", "="],
  ["out", "Zoom out", "-"],
  ["reset", "Actual size", "0"],
] as const;

export default function commands(app: App): Command[] {
  const { desktop } = app.host;
  if (!desktop) return [];
  return STEPS.map(([zoom, name, key]) => ({
    id: `zoom.${zoom}`,
    name,
    menu: "View",
    shortcut: `CmdOrCtrl+${key}`,
    overDialog: true,
    run: () => desktop.prefer({ zoom }).catch((error: unknown) => (app.problem = messageOf(error))),
  }));
}
