// The commands about the session on show.

import type { Command } from "../commands/list";
import type { Methods } from "../protocol/generated";
import type { App } from "../state/app.svelte";
import type { OptionId } from "../state/options";
import type { Session } from "../state/session.svelte";
import { runSlashCommand } from "./actions";

export default function commands(app: App): Command[] {
  const session = app.current;
  const hasTurns = session?.link === "open" && session.checkpoints.length > 0;
  const wasRestored = session?.link === "open" && session.wasRestored;
  const slash = (word: string, name: string, method: keyof Methods = "_belay/restore/apply"): Command => ({
    id: word,
    name,
    menu: "Session",
    available: hasTurns && app.host.offers(method),
    run: () => session && runSlashCommand(app, session, `/${word}`),
  });
  return [
    {
      id: "stop",
      name: "Stop the turn",
      menu: "Session",
      shortcut: "CmdOrCtrl+.",
      available: session?.busy === true,
      run: () => session?.cancel(),
    },
    slash("undo", "Undo the last changes"),
    slash("restore", "Restore the last checkpoint…"),
    { ...slash("redo", "Redo the last restore…"), available: wasRestored && app.host.offers("_belay/restore/redo") },
    slash("rewind", "Rewind to before the last prompt…", "_belay/session/rewind"),
    slash("checkpoints", "List checkpoints…"),
    slash("compact", "Compact the conversation", "_kiro/session/compact"),
    ...(session ? choices(session) : []),
  ];
}

function choices(session: Session): Command[] {
  return Object.entries(session.options).flatMap(([id, option]) =>
    option.choices.map(({ value, name }) => ({
      id: `${id}.${value}`,
      name: `${option.name}: ${name}`,
      available: value !== option.current,
      run: () => session.choose(id as OptionId, value),
    })),
  );
}
