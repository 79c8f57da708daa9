<!-- One of a spec's documents, as it is on disk now. -->
<script lang="ts">
  import Markdown from "../markdown/Markdown.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import VirtualList from "../parts/VirtualList.svelte";
  import { call } from "../protocol/client";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import Diagram from "./Diagram.svelte";
  import { partsOf, type Part } from "./parts";
  import { watched } from "./watched.svelte";

  const { session, name, file, line }: { session: Session; name: string; file: string; line?: number } = $props();
  const app = useApp();
  const LINE = 24;

  const found = watched(
    app.host,
    () => session,
    () => name,
    () => call(app.host, "_belay/spec/document", { sessionId: session.id, name, file }),
  );
  const text = $derived(found.value?.text);
  const parts = $derived(partsOf(text ?? ""));
  const wanted = $derived(line === undefined ? -1 : parts.findLastIndex((part) => part.line <= line));
  let list = $state<{ focus: (index: number, selector: string) => Promise<void> }>();

  $effect(() => {
    const [shown, index] = [list, wanted];
    if (index >= 0) requestAnimationFrame(() => void shown?.focus(index, ".part"));
  });
</script>

{#if found.problem}
  <Placeholder state="failed" message={found.problem} />
{:else if text === undefined}
  <Placeholder state="waiting" message="Reading {file}…" />
{:else if parts.length === 0}
  <Placeholder message="{file} is empty." />
{:else}
  <VirtualList
    items={parts}
    label={file}
    key={(_: Part, index: number) => index}
    estimate={(part: Part) => part.lines.length * LINE}
    padding={8}
    overscan={2}
    bind:this={list}
  >
    {#snippet item(part: Part, index: number)}
      <div class={["part", { wanted: index === wanted }]} tabindex="-1">
        {#if part.diagram}
          <Diagram text={part.lines.join("\n")} />
        {:else}
          <Markdown text={part.lines.join("\n")} growing={false} />
        {/if}
      </div>
    {/snippet}
  </VirtualList>
{/if}

<style>
  .part {
    max-width: var(--column);
    margin: 0 auto;
    padding: var(--s2) var(--s5);
    border-radius: var(--radius);
    font-size: var(--size-prose);
  }

  .wanted {
    background: var(--accent-wash);
  }
</style>
