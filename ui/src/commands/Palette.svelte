<!-- Runs any command, or goes to any session, by a few typed letters. -->
<script lang="ts">
  import { tick, untrack } from "svelte";
  import Picker from "../parts/Picker.svelte";
  import { nameOf } from "../sidebar/projects";
  import { useApp } from "../state/context";
  import { baseName } from "../text/format";
  import { commandsOf, type Command } from "./list";
  import { ranked } from "./ranking";
  import { spell } from "./shortcuts";

  type Entry = Command & { project?: string };

  const MOST = 100;
  const ORDER: Command["menu"][] = ["File", "Session", "Edit", "View", "Help", undefined];
  const app = useApp();
  // Held, so that nothing moves under the user's finger.
  const entries = untrack((): Entry[] => [
    ...commandsOf(app)
      .filter((command) => command.available !== false && command.id !== "palette")
      .sort((one, other) => ORDER.indexOf(one.menu) - ORDER.indexOf(other.menu)),
    ...app.library.sessions
      .filter(({ id, title, archived }) => title && !archived && id !== app.current?.id)
      .map((session) => ({
        id: session.id,
        name: nameOf(session),
        project: baseName(session.project),
        run: () => app.open(session.id),
      })),
  ]);

  let query = $state("");
  const found = $derived(ranked(entries, query, ({ name, project }) => `${name} ${project ?? ""}`).slice(0, MOST));

  async function run(entry: Entry): Promise<void> {
    app.dialog = null;
    // Closing gives the focus back, and the command may want to move it.
    await tick();
    entry.run();
  }
</script>

<Picker
  label="Command palette"
  field="Command or session"
  placeholder="Type a command, or a session’s name"
  entries={found}
  status={found.length === 0 ? "No command or session has that name." : ""}
  oninput={(typed: string) => (query = typed)}
  onchoose={run}
>
  {#snippet option(entry: Entry)}
    <span class="grow clip">{entry.name}</span>
    {#if entry.project}<span class="aside clip">Session in {entry.project}</span>{/if}
    {#if entry.shortcut}<kbd class="aside">{spell(entry.shortcut)}</kbd>{/if}
  {/snippet}
</Picker>

<style>
  .aside {
    max-width: 45%;
    color: var(--text-soft);
    font: var(--size-detail) var(--sans);
  }
</style>
