<!-- Chooses how a row is drawn. -->
<script lang="ts">
  import Markdown from "../markdown/Markdown.svelte";
  import Banner from "../parts/Banner.svelte";
  import CopyButton from "../parts/CopyButton.svelte";
  import TaskCall from "../specs/TaskCall.svelte";
  import type { Session } from "../state/session.svelte";
  import { count, tokens } from "../text/format";
  import Bubble from "./Bubble.svelte";
  import CallView from "./CallView.svelte";
  import Marker from "./Marker.svelte";
  import QuietLine from "./QuietLine.svelte";
  import type { Reach } from "./reach";
  import Reads from "./Reads.svelte";
  import Restored from "./Restored.svelte";
  import Retry from "./Retry.svelte";
  import type { Call, Row } from "./rows";
  import Stopped from "./Stopped.svelte";
  import Subagent from "./Subagent.svelte";
  import Whole from "./Whole.svelte";

  interface Props {
    session: Session;
    row: Row;
    last: boolean;
    onreach: (reach: Reach | null) => void;
  }

  const { session, row: given, last, onreach }: Props = $props();
  // The list hands every row over again each frame; an unchanged one stops here.
  const row = $derived(given);
  const growing = $derived(last && session.status === "working");
  const open = $derived(session.expanded.get(row.id));

  function toggle(next: boolean): void {
    session.expanded.set(row.id, next);
  }
</script>

{#if row.kind === "prompt"}
  <Marker {session} checkpoint={row.checkpoint} at={row.at} attachments={row.attachments} {onreach} />
{:else if row.kind === "steered"}
  <div class="spaced"><Bubble text={row.text} attachments={row.attachments} /></div>
{:else if row.kind === "message"}
  <div class="message"><CopyButton what="answer" text={() => row.text} /><Markdown text={row.text} {growing} /></div>
{:else if row.kind === "thought"}
  <QuietLine icon="thought" label={growing ? "Thinking…" : "Reasoning"} {open} ontoggle={toggle}>
    <CopyButton what="reasoning" text={() => row.text} />
    <Markdown text={row.text} {growing} />
  </QuietLine>
{:else if row.kind === "reads"}
  <Reads calls={row.calls} {open} ontoggle={toggle} />
{:else if row.kind === "call"}
  {#if row.call.spec}
    <TaskCall {session} call={row.call} {open} ontoggle={toggle} />
  {:else if row.call.tool === "invoke_sub_agent" && row.call.subject}
    <Whole {session} call={row.call} {open}>
      {#snippet children(call: Call)}<Subagent {session} {call} {open} ontoggle={toggle} />{/snippet}
    </Whole>
  {:else}
    <CallView {session} call={row.call} {open} ontoggle={toggle} />
  {/if}
{:else if row.kind === "loaded"}
  <QuietLine icon="file" label="Loaded: {row.label}" />
{:else if row.kind === "userEdited"}
  {const total = $derived(row.paths.length + row.more)}
  {#if total === 1}
    <QuietLine icon="pencil" label="You edited" subject={row.paths[0]} />
  {:else}
    <QuietLine icon="pencil" label="You edited {count(total, 'file')}" {open} ontoggle={toggle}>
      <pre>{row.paths.join("\n")}</pre>
      {#if row.more}<p class="detail">and {count(row.more, "other")}</p>{/if}
    </QuietLine>
  {/if}
{:else if row.kind === "retry"}
  <Retry attempt={row.attempt} until={row.until} reason={row.reason} oncancel={() => session.cancel()} />
{:else if row.kind === "modelChosen"}
  <QuietLine icon="model" label="Using" subject={row.model}>
    {#snippet aside()}<span class="detail grow clip" title={row.why}>{row.why}</span>{/snippet}
  </QuietLine>
{:else if row.kind === "compacting"}
  <QuietLine icon="compact" label="Compacting the conversation…" running />
{:else if row.kind === "compacted"}
  {const sizes = $derived(`${tokens(row.before)} to ${tokens(row.after)} tokens`)}
  <QuietLine icon="compact" label="Compacted the conversation" {open} ontoggle={toggle}>
    {#snippet aside()}<span class="detail figure">{sizes}</span>{/snippet}
    <CopyButton what="summary" text={() => row.summary} />
    <Markdown text={row.summary} growing={false} />
  </QuietLine>
{:else if row.kind === "stopped"}
  <div class="spaced"><Stopped {session} cause={row.cause} message={row.message} {last} /></div>
{:else if row.kind === "restored"}
  <Restored {session} marker={row.marker} {open} ontoggle={toggle} />
{:else}
  <div class="spaced"><Banner tone="warn" message={row.message} /></div>
{/if}

<style>
  .message {
    font-size: var(--size-prose);
  }

  .message,
  .spaced {
    padding: var(--s1) 0;
  }
</style>
