<!-- A run of a diff's lines. Long lines wrap, so nothing hides past the edge. -->
<script lang="ts">
  import { count } from "../text/format";
  import { markRange, type Block } from "./diff";
  import { highlight } from "./highlight";
  import Spans from "./Spans.svelte";

  const { block, path }: { block: Block; path: string } = $props();

  // Each side is coloured as a text of its own: mixed, they need not parse.
  const coloured = $derived.by(() => {
    const side = (other: string): string[] => block.lines.map((line) => (line.mark === other ? "" : line.text));
    const after = highlight(side("-"), path);
    const before = block.lines.some((line) => line.mark === "-") ? highlight(side("+"), path) : after;
    return block.lines.map((line, index) => markRange((line.mark === "-" ? before : after)[index] ?? [], line.changed));
  });
</script>

{#if block.skipped > 0}<div class="skipped detail">{count(block.skipped, "unchanged line")}</div>{/if}
{#each block.lines as { mark, number }, index (index)}
  <div class={["line", { added: mark === "+", removed: mark === "-" }]}>
    <code class="number" aria-hidden="true">{number}</code>
    <code class="mark">{mark === "=" ? "" : mark}</code>
    <pre class="grow"><Spans spans={coloured[index] ?? []} /></pre>
    {#if mark === "="}<span class="pill tone-good">Yours, kept</span>{/if}
  </div>
{/each}

<style>
  .line {
    display: flex;
    align-items: flex-start;
    padding-right: var(--s2);
  }

  .number,
  .mark {
    flex: none;
    color: var(--text-faint);
    -webkit-user-select: none;
    user-select: none;
  }

  .number {
    min-width: var(--s10);
    padding-left: var(--s1);
    text-align: right;
  }

  .mark {
    width: var(--s6);
    text-align: center;
  }

  .added {
    --mark: var(--good-mark);
    background: var(--good-wash);
  }

  .removed {
    --mark: var(--bad-mark);
    background: var(--bad-wash);
  }

  .added .mark {
    color: var(--good);
  }

  .removed .mark {
    color: var(--bad);
  }

  .skipped {
    margin: var(--s1) 0;
    padding: var(--s0) calc(var(--s10) + var(--s6));
    background: var(--quote);
  }
</style>
