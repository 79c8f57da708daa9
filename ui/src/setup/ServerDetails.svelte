<!-- An MCP server that is in force. Its trouble and the cure always show; the rest only when it is opened. -->
<script lang="ts">
  import { call } from "../protocol/client";
  import type { McpOffer, McpServerList, McpStatus } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { Task } from "../state/task.svelte";
  import { count } from "../text/format";
  import Quoted from "../text/Quoted.svelte";
  import { terminalText } from "../text/terminal";
  import Visible from "../text/Visible.svelte";

  const { session, server, open }: { session: Session; server: McpStatus; open: boolean } = $props();
  const { host } = useApp();
  const task = new Task();
  const OFFERS: Record<McpOffer, string> = {
    listed: "",
    onDemand: "on demand",
    setAside: "set aside",
    disabled: "off",
  };

  const ref = $derived({ sessionId: session.id, name: server.name });
  const off = $derived(server.state === "off");
  const failed = $derived(server.state === "failed");
  const needsSignIn = $derived(server.state === "needsSignIn");
  const problem = $derived(task.problem ?? server.error);
  const log = $derived(terminalText(server.log).trim());
  let inBrowser = $state(false);

  function change(request: () => Promise<McpServerList>): void {
    inBrowser = false;
    void task.run(async () => session.setup.adoptServers(await request()));
  }

  async function signIn(): Promise<void> {
    host.openLink((await call(host, "_belay/mcp/signIn", ref)).url);
    inBrowser = true;
  }
</script>

{#if problem}<p class={["problem", failed || task.problem ? "tone-bad" : "tone-warn"]}>
    <Quoted text={problem} />
  </p>{/if}
{#if inBrowser && needsSignIn}<p class="detail" role="status">Finish signing in in your browser.</p>{/if}
{#if log && (open || failed)}
  <details open={failed}>
    <summary class="detail">Its log</summary>
    <pre>{log}</pre>
  </details>
{/if}
{#if open && server.tools.length > 0}
  <details>
    <summary class="detail">{count(server.tools.length, "tool")}</summary>
    {#each server.tools as tool, index (index)}
      <div class="row" title={tool.description}>
        <code class="grow clip"><Visible text={tool.name} /></code>
        <span class="detail figure">{OFFERS[tool.offer]}</span>
      </div>
      {#if tool.problem}<p class="detail">{tool.problem}</p>{/if}
    {/each}
  </details>
{/if}
{#if open && server.prompts.length > 0}
  <p class="detail">Prompts: {server.prompts.map((name) => `/${name}`).join(", ")}</p>
{/if}
{#if open || failed || needsSignIn}
  <fieldset class="row" disabled={task.busy}>
    {#if needsSignIn}<button class="button primary" onclick={() => task.run(signIn)}>Sign in</button>{/if}
    {#if !off}
      <button class="button" onclick={() => change(() => call(host, "_belay/mcp/restart", ref))}>Restart</button>
    {/if}
    {#if server.path}
      <button class="button" onclick={() => change(() => call(host, "_belay/mcp/switch", { ...ref, on: off }))}>
        Switch {off ? "on" : "off"}
      </button>
    {/if}
    {#if server.signedIn}
      <button class="button" onclick={() => change(() => call(host, "_belay/mcp/signOut", ref))}>Sign out</button>
    {/if}
  </fieldset>
{/if}

<style>
  .problem {
    padding: var(--s1) var(--s2);
    border-radius: var(--radius);
    font-size: var(--size-detail);
  }

  summary {
    cursor: pointer;
  }

  fieldset {
    flex-wrap: wrap;
    gap: var(--s1);
    padding: 0;
    border: 0;
  }
</style>
