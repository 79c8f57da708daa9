<!-- The draft's attachments. Pasted text can be read, and moved into the prompt. -->
<script lang="ts">
  import Chips from "../parts/Chips.svelte";
  import type { Attached } from "../state/attachments";
  import type { Draft } from "../state/draft.svelte";

  const { draft, ondone }: { draft: Draft; ondone: () => void } = $props();
  const MOST_SHOWN = 20_000;
  let opened = $state.raw<Attached>();

  function detach(item: Attached | undefined): void {
    draft.attachments = draft.attachments.filter((other) => other !== item);
    ondone();
  }

  function inline(text: string): void {
    draft.text = draft.text ? `${draft.text}\n${text}` : text.replace(/^!/, " !");
    detach(opened);
  }

  function opener(index: number): (() => void) | undefined {
    const item = draft.attachments[index];
    return item && "text" in item ? () => (opened = opened === item ? undefined : item) : undefined;
  }
</script>

<div class="attachments stack">
  <Chips items={draft.attachments} onremove={(index: number) => detach(draft.attachments[index])} {opener} />
  {#if opened && "text" in opened && draft.attachments.includes(opened)}
    {const { text, name } = $derived(opened)}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
    <pre class="card" role="region" aria-label={name} tabindex="0">{text.slice(0, MOST_SHOWN)}{text.length > MOST_SHOWN
        ? "…"
        : ""}</pre>
    <button class="button" onclick={() => inline(text)}>Move into the prompt</button>
  {/if}
</div>

<style>
  .attachments {
    gap: var(--s2);
    margin-bottom: calc(-1 * var(--s1));
    padding: var(--s3) var(--s3) 0;
  }

  pre {
    max-height: 20vh;
    padding: var(--s2);
    overflow: auto;
  }

  button {
    align-self: start;
  }
</style>
