<!-- What fills the model's context window, by source. -->
<script lang="ts">
  import type { Usage } from "../state/session.svelte";
  import { tokens } from "../text/format";

  const { usage }: { usage: Usage | null } = $props();

  const sources = $derived(
    [
      { label: "Instructions and tools", colour: "var(--chart-1)", used: usage?.parts?.instructions ?? 0 },
      { label: "Project instructions", colour: "var(--chart-2)", used: usage?.parts?.steering ?? 0 },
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
    <p class="detail">
      {usage.parts?.estimated ? "Estimated until the model counts it." : "The split by source is an estimate."}
      {#if usage.parts?.sizeAssumed}The window’s size is assumed; you can set it in Settings.{/if}
    </p>
  {:else}
    <p class="detail">Nothing has been sent to the model yet.</p>
  {/if}
</section>

<style>
  .bar {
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

  li {
    height: var(--s6);
  }

  .swatch {
    width: var(--s2);
    height: var(--s2);
    border-radius: var(--s0);
  }
</style>
