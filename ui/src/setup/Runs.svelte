<!-- Exactly what would run, each thing whole and beside its file. -->
<script lang="ts">
  import type { TrustItem } from "../protocol/generated";
  import { count } from "../text/format";
  import Visible from "../text/Visible.svelte";
  import { shortPath } from "./listing";

  const { items, folder }: { items: TrustItem[]; folder: string } = $props();
  let visibleHeight = $state(0);
  let fullHeight = $state(0);
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
<div class="card" tabindex={fullHeight > visibleHeight ? 0 : undefined} bind:clientHeight={visibleHeight}>
  <ul class="plain" aria-label="What would run" bind:clientHeight={fullHeight}>
    {#each items as item, index (index)}
      <li>
        <div class="row">
          <span><Visible text={item.title} /></span>
          <span class="detail"><Visible text={shortPath(item.path, folder)} /></span>
        </div>
        <pre class="soft"><Visible text={item.detail} /></pre>
      </li>
    {/each}
  </ul>
</div>
{#if fullHeight > visibleHeight}<p>Scroll to read all of it: {count(items.length, "item")}.</p>{/if}

<style>
  .card {
    min-height: var(--bar);
    max-height: 38vh;
    overflow: auto;
    outline-offset: -2px;
  }

  li {
    padding: var(--s2) var(--s3);
    overflow-wrap: anywhere;
  }

  li + li {
    border-top: var(--border);
  }

  .row {
    flex-wrap: wrap;
    justify-content: space-between;
    gap: 0 var(--s3);
  }

  p {
    color: var(--warn);
    font-size: var(--size-detail);
  }
</style>
