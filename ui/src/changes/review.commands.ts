// The ways into a review.

import type { Command } from "../commands/list";
import type { App } from "../state/app.svelte";
import type { Review } from "../state/dialogs";
import { openReview } from "./open";

export default function commands(app: App): Command[] {
  const session = app.current;
  if (!app.host.offers("_belay/changes/files")) return [];
  const open = (over: Review["over"]) => (): void => {
    if (session) openReview(app, session, { over });
  };
  const checkpointId = session?.effects.changes?.turns.at(-1)?.checkpointId;
  return [
    {
      id: "review",
      name: "Review and commit changes…",
      menu: "Session",
      shortcut: "CmdOrCtrl+Shift+R",
      available: session?.link === "open",
      run: open({}),
    },
    { id: "reviewTurn", name: "Review the last changes…", available: !!checkpointId, run: open({ checkpointId }) },
  ];
}
