<!-- What the user said, with what they attached. -->
<script lang="ts">
  import Chips from "../parts/Chips.svelte";
  import CopyButton from "../parts/CopyButton.svelte";
  import { scrollable } from "../parts/scrollable";
  import type { Attachment } from "../protocol/generated";

  const { text, attachments }: { text: string; attachments: Attachment[] } = $props();
</script>

<div class="stack">
  {#if text}<CopyButton what="message" text={() => text} />
    <p {@attach scrollable}>{text}</p>{/if}
  {#if attachments.length > 0}<Chips items={attachments} />{/if}
</div>

<style>
  div {
    gap: var(--s2);
    padding: var(--s2) var(--s3);
    border: var(--border);
    border-radius: var(--radius-card);
    background: var(--quote);
  }

  p {
    max-height: var(--pane);
    overflow: auto;
    font-size: var(--size-prose);
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
