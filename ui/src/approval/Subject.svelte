<!-- All that a call would do, with the parts that need approval marked. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Counts from "../code/Counts.svelte";
  import Diff from "../code/Diff.svelte";
  import type { ApprovalPart } from "../protocol/generated";
  import { count } from "../text/format";
  import { hasHidden } from "../text/invisible";
  import Marked from "../text/Marked.svelte";
  import type { Call } from "../timeline/rows";

  const { call, parts, children }: { call: Call; parts: ApprovalPart[]; children: Snippet } = $props();
  const subject = $derived(call.subject || call.title);
  let visibleHeight = $state(0);
  let fullHeight = $state(0);
</script>

<div class="card">
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
  <div
    class={["subject", { bar: call.diff }]}
    tabindex={fullHeight > visibleHeight ? 0 : undefined}
    bind:clientHeight={visibleHeight}
  >
    <div class="row" bind:clientHeight={fullHeight}>
      <pre class="grow"><Marked text={subject} spans={parts.map((part) => part.span)} /></pre>
      {#if call.diff}<Counts lines={call.diff.lines} />{/if}
      {@render children()}
    </div>
  </div>
  {#if call.diff}<Diff diff={call.diff} />{/if}
</div>
{#if fullHeight > visibleHeight}
  <p>Scroll to read all of it: {count(subject.split("\n").length, "line")}, {count(subject.length, "character")}.</p>
{/if}
{#if hasHidden(subject)}<p>It holds invisible characters, shown here by their codes.</p>{/if}

<style>
  .card {
    display: flex;
    flex-direction: column;
    min-height: calc(var(--s8) + var(--s1) + var(--s0));
    max-height: 38vh;
  }

  .subject {
    overflow: auto;
    outline-offset: -2px;
  }

  .subject .row {
    padding: var(--s2) var(--s3);
  }

  .bar {
    flex: none;
    max-height: calc(var(--pane) / 4);
    border-bottom: var(--border);
  }

  p {
    color: var(--warn);
    font-size: var(--size-detail);
  }
</style>
