<!-- What fills the model's context window, by source. -->
<script lang="ts">
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { percent, tokens } from "../text/format";

  const { session }: { session: Session } = $props();
  const app = useApp();
  const usage = $derived(session.usage);
  const compactsAt = $derived(usage?.parts?.compactsAt);
  const { instructions, steering } = $derived(usage?.parts ?? { instructions: 0, steering: 0 });
  /** In mid-turn, the harness waits until its next request. */
  let asked = $state(false);
  const compacting = $derived(session.rows.at(-1)?.kind === "compacting");

  $effect(() => {
    if (compacting || !session.busy) asked = false;
  });

  function compact(): void {
    asked = session.busy;
    void session.compact();
  }

  const mcpTools = $derived(usage?.parts?.mcpTools ?? 0);
  const sources = $derived(
    [
      { label: "Instructions and tools", colour: "var(--chart-1)", used: instructions },
      { label: "Steering", colour: "var(--chart-2)", used: steering },
      { label: "MCP tools", colour: "var(--chart-5)", used: mcpTools },
      { label: "Conversation", colour: "var(--chart-3)", used: usage?.parts?.conversation ?? 0 },
      { label: "Tool results", colour: "var(--chart-4)", used: usage?.parts?.toolResults ?? 0 },
    ].filter((source) => source.used > 0),
  );
</script>

<section aria-label="Context">
  <div class="row">
    <h3 class="grow">Context</h3>
    {#if usage}
      <span class="soft figure">
        {usage.parts?.estimated ? "about " : ""}{tokens(usage.used)} of {tokens(usage.size)}
      </span>
    {/if}
  </div>
  {#if usage}
    <div class="bar" aria-hidden="true">
      {#each sources as { label, colour, used } (label)}
        <span style:background={colour} style:width="{(100 * used) / usage.size}%"></span>
      {/each}
      {#if compactsAt}<span class="mark" style:left="{compactsAt}%"></span>{/if}
    </div>
    <ul class="plain">
      {#each sources as { label, colour, used } (label)}
        <li class="row">
          <span class="swatch" style:background={colour}></span>
          <span class="soft grow clip">{label}</span>
          <span class="figure">{tokens(used)}</span>
        </li>
      {/each}
    </ul>
    {#if instructions + steering + mcpTools > usage.size / 2}
      <p class="crowded tone-warn" role="status">
        Instructions alone fill {percent(instructions + steering + mcpTools, usage.size)} of the window, and compaction cannot
        shrink them.
        {#if mcpTools > Math.max(steering, instructions)}
          The largest part is MCP tools: switch a server off in Project setup.
        {:else if steering > instructions}
          The largest part is the project’s steering: see Project setup and shorten it, or choose a model with a larger
          window.
        {:else}
          The largest part is Belay’s own instructions and tools: choose a model with a larger window.
        {/if}
      </p>
    {/if}
    {#if !session.tour && app.host.offers("_kiro/session/compact")}
      <div class="row">
        <span class="detail grow">{compactsAt ? `Compacts at ${compactsAt}%` : "Compacts only if asked"}</span>
        <button
          class="button"
          disabled={asked || compacting || session.link !== "open" || session.checkpoints.length === 0}
          onclick={compact}
        >
          {compacting ? "Compacting…" : asked ? "At the next step…" : "Compact now"}
        </button>
      </div>
    {/if}
    <p class="detail">
      {usage.parts?.estimated ? "Estimated until the model counts it." : "The split by source is an estimate."}
      {#if usage.parts?.sizeAssumed}The window’s size is assumed; you can set it in Settings.{/if}
    </p>
  {:else}
    <p class="detail">{session.busy ? "Waiting for the model’s count." : "Nothing has been sent to the model yet."}</p>
  {/if}
</section>

<style>
  .bar {
    position: relative;
    display: flex;
    gap: 1px;
    height: var(--s2);
    overflow: hidden;
    border-radius: var(--radius-small);
    background: var(--line);
  }

  .bar span {
    min-width: var(--s0);
  }

  .mark {
    position: absolute;
    inset-block: 0;
    background: var(--text-soft);
  }

  .crowded {
    padding: var(--s2) var(--s3);
    border-radius: var(--radius);
    font-size: var(--size-detail);
  }

  li {
    height: var(--s6);
  }

  .swatch {
    width: var(--s2);
    height: var(--s2);
    border-radius: var(--s0);
  }
</style>
