// The commands about hosts and cloud sessions.

import type { Command } from "../commands/list";
import type { App } from "../state/app.svelte";

export default function commands(app: App): Command[] {
  const available = app.host.offers("_belay/cloud/start");
  return [
    {
      id: "cloudSession",
      name: "New cloud session…",
      menu: "File",
      available,
      run: () => (app.dialog = { kind: "cloudSession" }),
    },
    { id: "addHost", name: "Add a host…", available, run: () => (app.dialog = { kind: "addHost" }) },
  ];
}
