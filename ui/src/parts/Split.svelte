<!-- A list of files beside the chosen one's diff. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  const { list, pane }: { list: Snippet; pane: Snippet } = $props();
</script>

<div class="split">
  <div class="list">{@render list()}</div>
  <div>{@render pane()}</div>
</div>

<style>
  .split {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) / 38% minmax(0, 1fr);
    min-height: 0;
    border-top: var(--border);
  }

  .split > div {
    display: flex;
    flex-direction: column;
  }

  .list {
    border-right: var(--border);
  }

  @media (width <= 640px) {
    .split {
      grid-template: minmax(0, 2fr) minmax(0, 3fr) / minmax(0, 1fr);
    }

    .list {
      border-right: 0;
      border-bottom: var(--border);
    }
  }
</style>
