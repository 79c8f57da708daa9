<!-- One line of a diff. A long one wraps, so nothing hides past the edge. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { numberOf, type Line } from "./diff";
  import type { Span } from "./highlight";
  import Spans from "./Spans.svelte";

  /** `gutter` stands in for the line's number. */
  const { line, spans, gutter }: { line: Line; spans: Span[]; gutter?: Snippet } = $props();
  const { mark } = $derived(line);
</script>

<div class={["line", { added: mark === "+", removed: mark === "-" }]}>
  {#if gutter}{@render gutter()}{:else}<code class="number" aria-hidden="true">{numberOf(line)}</code>{/if}
  <code class="mark">{mark === "=" ? "" : mark}</code>
  <pre class="grow"><Spans {spans} /></pre>
  {#if mark === "="}<span class="pill tone-good">Yours, kept</span>{/if}
</div>

<style>
  .line {
    display: flex;
    align-items: flex-start;
    min-width: 0;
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
</style>
