// The commands about specs.

import type { Command } from "../commands/list";
import type { App } from "../state/app.svelte";

export default function commands(app: App): Command[] {
  const session = app.current;
  const available = session?.link === "open" && !session.tour && app.host.offers("_belay/spec/list");

  function show(): void {
    app.layout.panel = true;
    app.panelTab = "specs";
  }

  function create(): void {
    if (session) app.dialog = { kind: "newSpec", session };
  }

  return [
    { id: "specs", name: "Show specs", menu: "View", available, run: show },
    { id: "newSpec", name: "New spec…", menu: "File", available, run: create },
  ];
}
