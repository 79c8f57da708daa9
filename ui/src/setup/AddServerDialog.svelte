<!-- Adds an MCP server to the project's file, or to the user's own. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import { submits } from "../parts/form";
  import Segments from "../parts/Segments.svelte";
  import { call } from "../protocol/client";
  import type { SetupScope } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { Task } from "../state/task.svelte";
  import { isAddress, readTarget } from "./target";

  const { session }: { session: Session } = $props();
  const app = useApp();
  const id = $props.id();
  const task = new Task();
  const SCOPES: [SetupScope, string][] = [
    ["project", "This project"],
    ["global", "Every project"],
  ];

  let name = $state("");
  let line = $state("");
  let values = $state("");
  let scope = $state<SetupScope>("project");
  const remote = $derived(isAddress(line));

  const submit = submits(() =>
    task.run(async () => {
      const server = { name: name.trim(), global: scope === "global", target: readTarget(line, values) };
      session.setup.adoptServers(await call(app.host, "_belay/mcp/add", { sessionId: session.id, ...server }));
      app.dialog = null;
    }),
  );
</script>

<Dialog title="Add an MCP server" summary="It starts at once. A command runs with your rights." locked={task.busy}>
  <form class="stack" {id} spellcheck="false" autocapitalize="off" onsubmit={submit}>
    <label class="labelled">Name<input class="field" placeholder="notes" bind:value={name} /></label>
    <label class="labelled">
      Command or address
      <input class="field" placeholder="notes-mcp --stdio, or https://example.com/mcp" bind:value={line} />
    </label>
    <label class="labelled">
      {remote ? "Headers" : "Variables"}, one a line (optional)
      <textarea
        class="field"
        rows="3"
        placeholder={remote ? "Authorization: Bearer ${NOTES_KEY}" : "NOTES_KEY=${NOTES_KEY}"}
        bind:value={values}></textarea>
    </label>
    <Segments label="Where" options={SCOPES} value={scope} onchange={(value: SetupScope) => (scope = value)} />
    <p class="detail">
      All of this is saved as plain text in {scope === "project" ? "the project’s" : "your own"}
      <code>.kiro/settings/mcp.json</code>. For a secret, write <code>$&lbrace;NAME&rbrace;</code>, which is filled in
      from your environment.
    </p>
  </form>
  {#if task.problem}<Banner message={task.problem} />{/if}
  {#snippet footer()}
    <button class="button large" disabled={task.busy} onclick={() => (app.dialog = null)}>Cancel</button>
    <button class="button large primary" form={id} disabled={task.busy || !name.trim() || !line.trim()}>Add</button>
  {/snippet}
</Dialog>
