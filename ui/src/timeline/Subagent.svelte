<!-- A subagent: its latest calls while it works, and when opened, its task, all its calls and its report. -->
<script lang="ts">
  import { SvelteMap } from "svelte/reactivity";
  import Markdown from "../markdown/Markdown.svelte";
  import CopyButton from "../parts/CopyButton.svelte";
  import { scrollable } from "../parts/scrollable";
  import { count } from "../text/format";
  import { remark, type CallProps } from "./calls";
  import CallView from "./CallView.svelte";
  import Mishap from "./Mishap.svelte";
  import QuietLine from "./QuietLine.svelte";
  import Remark from "./Remark.svelte";
  import { isRunning } from "./rows";

  const { session, call, open, ontoggle }: CallProps = $props();
  const LATEST = 3;
  const GLIMPSE = 200;

  const expanded = new SvelteMap<number, boolean>();
  const { steps } = $derived(call);
  const first = $derived(open ? 0 : Math.max(steps.length - LATEST, 0));
  const writes = $derived(steps.filter((step) => step.changedCount > 0 || (step.diff && step.status === "completed")));
</script>

<div role="group" aria-label={call.title}>
  <QuietLine
    icon="agent"
    label={call.title}
    running={call.status === "in_progress"}
    open={open ?? (isRunning(call) && steps.length > 0)}
    ontoggle={() => ontoggle(!open)}
  >
    {#snippet aside()}
      {#if !open}<span class="glimpse detail clip">{call.subject.slice(0, GLIMPSE)}</span>{/if}
      {#if steps.length > 0}<span class="detail figure">{count(steps.length, "step")}</span>{/if}
      {#if writes.length > 0}<span class="pill">{count(writes.length, "edit")}</span>{/if}
      <Mishap {call} />
    {/snippet}
    {#if open && call.subject}<p class="task" {@attach scrollable}>{call.subject}</p>{/if}
    {#each steps.slice(first) as step, offset (first + offset)}
      {const index = $derived(first + offset)}
      <CallView
        {session}
        call={step}
        open={expanded.get(index)}
        ontoggle={(next: boolean) => expanded.set(index, next)}
      />
    {/each}
    {#if call.status === "completed"}<div class="report">
        <CopyButton what="report" text={() => call.text} /><Markdown text={call.text} growing={false} />
      </div>{/if}
  </QuietLine>
  {#if remark(call)}<p class="remark detail"><Remark {call} /></p>{/if}
</div>

<style>
  .task {
    max-height: calc(var(--pane) / 2);
    margin: var(--s1) 0;
    padding: var(--s1) var(--s3);
    overflow: auto;
    border-radius: var(--radius);
    background: var(--quote);
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  .report {
    padding-top: var(--s1);
    color: var(--text);
  }
</style>
