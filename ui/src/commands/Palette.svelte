<!-- Runs any command, or goes to any session, by a few typed letters. -->
<script lang="ts">
  import { tick, untrack } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import { modal } from "../parts/modal";
  import { useApp } from "../state/context";
  import { baseName } from "../text/format";
  import { stepped } from "../text/keys";
  import { commandsOf, type Command } from "./list";
  import { ranked } from "./ranking";
  import { spell } from "./shortcuts";

  type Entry = Command & { project?: string };

  const MOST = 60;
  const app = useApp();
  const id = $props.id();
  // Held, so that nothing moves under the user's finger.
  const entries = untrack((): Entry[] => [
    ...commandsOf(app).filter((command) => command.available !== false && command.id !== "palette"),
    ...[...app.sessions.values()]
      .filter((session) => session.title && session !== app.current)
      .sort((one, other) => other.updatedAt - one.updatedAt)
      .map((session) => ({
        id: session.id,
        name: session.name,
        project: baseName(session.folder),
        run: () => app.show(session),
      })),
  ]);

  let query = $state("");
  const found = $derived(ranked(entries, query, ({ name, project }) => `${name} ${project ?? ""}`).slice(0, MOST));
  let chosen = $derived(found.length > 0 ? 0 : -1);

  async function run(entry: Entry | undefined): Promise<void> {
    if (!entry) return;
    app.dialog = null;
    // Closing gives the focus back, and the command may want to move it.
    await tick();
    entry.run();
  }

  function pressed(event: KeyboardEvent): void {
    const step = stepped(event.key, chosen, found.length);
    if (step !== null) chosen = step;
    else if (event.key === "Enter") void run(found[chosen]);
    else return;
    event.preventDefault();
  }

  function close(event: Event): void {
    event.preventDefault();
    app.dialog = null;
  }
</script>

<dialog
  aria-label="Command palette"
  oncancel={close}
  onpointerdown={(event) => event.target === event.currentTarget && close(event)}
  {@attach modal}
>
  <div class="query row">
    <Icon name="search" />
    <input
      class="grow"
      role="combobox"
      aria-label="Command or session"
      aria-expanded={found.length > 0}
      aria-controls={id}
      aria-activedescendant={found.length > 0 ? `${id}-${chosen}` : undefined}
      placeholder="Type a command, or a session’s name"
      spellcheck="false"
      bind:value={query}
      onkeydown={pressed}
    />
  </div>
  <div class="options" role="listbox" aria-label="Commands and sessions" hidden={found.length === 0} {id}>
    {#each found as entry, index (entry.id)}
      <button
        class="row"
        role="option"
        tabindex="-1"
        id="{id}-{index}"
        aria-selected={index === chosen}
        onclick={() => run(entry)}
        {@attach index === chosen && ((option: HTMLElement) => option.scrollIntoView({ block: "nearest" }))}
      >
        <span class="grow clip">{entry.name}</span>
        {#if entry.project}<span class="aside clip">Session in {entry.project}</span>{/if}
        {#if entry.shortcut}<kbd class="aside">{spell(entry.shortcut)}</kbd>{/if}
      </button>
    {/each}
  </div>
  <p class="detail" role="status">{found.length === 0 ? "No command or session has that name." : ""}</p>
</dialog>

<style>
  dialog {
    width: var(--form);
    max-width: calc(100vw - var(--s6));
    margin: 12vh auto auto;
    padding: 0;
    border: var(--border);
    border-radius: var(--radius-large);
    background: var(--raised);
    box-shadow: var(--float);
    color: var(--text);
  }

  dialog::backdrop {
    background: var(--backdrop);
  }

  .query {
    padding: 0 var(--s4);
    border-bottom: var(--border);
    color: var(--text-faint);
  }

  input {
    height: var(--bar);
    outline: none;
    color: var(--text);
    font-size: var(--size-prose);
  }

  .options {
    max-height: 50vh;
    padding: var(--s1);
    overflow: auto;
    scroll-padding: var(--s1);
  }

  button {
    width: 100%;
    height: var(--control-large);
    padding: 0 var(--s3);
    border-radius: var(--radius);
  }

  button:hover {
    background: var(--hover);
  }

  button[aria-selected="true"] {
    background: var(--selected);
  }

  .aside {
    max-width: 45%;
    color: var(--text-soft);
    font: var(--size-detail) var(--sans);
  }

  p:not(:empty) {
    padding: var(--s4);
  }
</style>
