// The commands about the list of sessions and projects.

import type { Command } from "../commands/list";
import type { App } from "../state/app.svelte";
import { baseName } from "../text/format";
import { newWorktree, sessionActions } from "./actions";

const MOST_RECENT = 8;
export const SEARCH_SHORTCUT = "CmdOrCtrl+K";

export default function commands(app: App): Command[] {
  const listed = app.listed(app.current?.id);
  const recent = app.library.recentProjects;
  return [
    {
      ...newWorktree(app, listed?.tour === false ? listed.project : recent[0]),
      menu: "File",
      shortcut: "CmdOrCtrl+Shift+N",
    },
    ...recent.slice(0, MOST_RECENT).map((folder): Command => ({
      id: `recent.${folder}`,
      name: `Open recent: ${baseName(folder)}`,
      menu: "File",
      run: () => app.openFolder(folder),
    })),
    {
      id: "searchSessions",
      name: "Search all sessions…",
      menu: "Edit",
      shortcut: SEARCH_SHORTCUT,
      available: app.host.offers("_belay/library/search"),
      run: () => (app.dialog = { kind: "search" }),
    },
    ...sessionActions(app, listed).map((action): Command => ({
      ...action,
      id: `session.${action.id}`,
      menu: "Session",
    })),
  ];
}
