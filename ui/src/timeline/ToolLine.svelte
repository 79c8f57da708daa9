<!-- An MCP call, or a hook that went well: one line that opens to what went in and what came out. -->
<script lang="ts">
  import CopyButton from "../parts/CopyButton.svelte";
  import { scrollable } from "../parts/scrollable";
  import { terminalText } from "../text/terminal";
  import Visible from "../text/Visible.svelte";
  import { remark, type CallProps } from "./calls";
  import ChangedPill from "./ChangedPill.svelte";
  import Mishap from "./Mishap.svelte";
  import QuietLine from "./QuietLine.svelte";
  import Remark from "./Remark.svelte";
  import { isRunning } from "./rows";

  const { session, call, open, ontoggle }: CallProps = $props();
  const GLIMPSE = 200;
  const glimpse = $derived(
    call.hook ? `on ${call.hook.trigger}` : call.subject.slice(0, GLIMPSE).replace(/^\{|\}$/g, ""),
  );
  const result = $derived(isRunning(call) || call.status === "failed" ? "" : terminalText(call.text));
</script>

<div class="row">
  <div class="grow">
    <QuietLine
      icon={call.hook ? "hook" : "tool"}
      label={call.title}
      running={call.status === "in_progress"}
      {open}
      {ontoggle}
    >
      {#snippet aside()}
        <span class="glimpse detail clip">{glimpse}</span>
        <Mishap {call} />
      {/snippet}
      <CopyButton what="input" text={() => call.subject} />
      <pre role="group" aria-label="Input" {@attach scrollable}><Visible text={call.subject} /></pre>
      {#if result}<CopyButton what="result" text={() => result} />
        <pre class="result" role="group" aria-label="Result" {@attach scrollable}>{result}</pre>{/if}
    </QuietLine>
  </div>
  <ChangedPill {session} {call} author={call.title} />
</div>
{#if remark(call)}<p class="remark detail"><Remark {call} /></p>{/if}

<style>
  .row {
    align-items: start;
  }

  pre {
    max-height: var(--pane);
    overflow: auto;
  }

  .result {
    margin-top: var(--s1);
    padding-top: var(--s1);
    border-top: var(--border);
  }
</style>
