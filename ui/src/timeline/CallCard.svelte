<!-- The frame of an edit or a command: a bar that opens and closes what is under it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import CopyButton from "../parts/CopyButton.svelte";
  import Icon from "../parts/Icon.svelte";
  import type { IconName } from "../parts/icons";
  import { remark } from "./calls";
  import Mishap from "./Mishap.svelte";
  import Remark from "./Remark.svelte";
  import type { Call } from "./rows";

  interface Props {
    call: Call;
    icon: IconName;
    label: string;
    copy: { what: string; text: () => string };
    open: boolean;
    ontoggle: (open: boolean) => void;
    subject: Snippet;
    aside: Snippet;
    children: Snippet;
  }

  const { call, icon, label, copy, open, ontoggle, subject, aside, children }: Props = $props();
</script>

<div class="card" role="group" aria-label={label}>
  <div class="bar row">
    <button class="row grow" aria-expanded={open} onclick={() => ontoggle(!open)}>
      {#if call.status === "in_progress"}<span class="spinner"></span>{:else}<Icon name={icon} />{/if}
      {@render subject()}
    </button>
    {#if call.status === "pending"}<span class="detail figure">Waiting</span>{/if}
    <Mishap {call} />
    {@render aside()}
    <CopyButton {...copy} />
  </div>
  {#if open}<div class="body">{@render children()}</div>{/if}
  {#if remark(call)}<p class="detail"><Remark {call} /></p>{/if}
</div>

<style>
  .card {
    margin: var(--s0) 0;
  }

  .bar {
    padding-right: var(--s3);
    background: var(--tint);
  }

  button {
    height: var(--control-large);
    padding-left: var(--s3);
    border-radius: var(--radius-card);
    outline-offset: -2px;
  }

  .body {
    display: flex;
    flex-direction: column;
    max-height: var(--pane);
    border-top: var(--border);
  }

  p {
    padding: var(--s1) var(--s3);
    border-top: var(--border);
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
