<!-- A command, with its output as it comes and the files that it changed. -->
<script lang="ts">
  import CopyButton from "../parts/CopyButton.svelte";
  import { duration } from "../text/format";
  import { terminalText } from "../text/terminal";
  import Visible from "../text/Visible.svelte";
  import CallCard from "./CallCard.svelte";
  import { mishap, type CallProps } from "./calls";
  import ChangedPill from "./ChangedPill.svelte";
  import { isRunning } from "./rows";

  const { session, call, open, ontoggle }: CallProps = $props();
  /** Unless the user opens the card, it shows this many of the last lines. */
  const TAIL_LINES = 8;
  /** A line longer than this may not fit the bar. */
  const BAR_LENGTH = 48;

  const oneLine = $derived(call.subject.trim().replace(/\n+/g, " ↵ "));
  const running = $derived(call.status === "in_progress");
  const wanted = $derived(call.tool === "own_command" || isRunning(call) || mishap(call)?.bad === true);
  // One that waits with output has failed in the sandbox, and the user is asked about a retry.
  const shown = $derived(open ?? (call.text !== "" && wanted));
  // The last line is for the model: the bar shows a code other than 0.
  const printed = $derived(call.text.replace(/(^|\n)\[Exit code -?\d+\.\]$/, ""));
  const output = $derived(call.halted === "refused" ? "" : terminalText(printed));
  const tail = $derived(output.split("\n").slice(-TAIL_LINES).join("\n"));
  const brief = $derived(open === undefined && tail !== output);
</script>

<CallCard
  {call}
  icon={call.hook ? "hook" : "terminal"}
  label={call.hook ? call.title : `Command ${call.subject}`}
  copy={{ what: "command", text: () => call.subject }}
  open={shown}
  {ontoggle}
>
  {#snippet subject()}{#if call.hook}<span class="figure" title="On {call.hook.trigger}">{call.title}</span>{/if}<code
      class="clip"
      title={call.subject}
    >
      <Visible text={oneLine} />
    </code>
    {#if call.folder}<span class="detail clip">in <Visible text={call.folder} /></span>{/if}{/snippet}
  {#snippet aside()}
    {#if call.sandboxed}
      <span class="detail figure" title="It could write only to this project, and had no network">Sandboxed</span>
    {/if}
    <ChangedPill {session} {call} author={call.hook ? call.title : call.subject} />
    {#if call.durationMs !== null}<span class="took detail figure">{duration(call.durationMs)}</span>{/if}
  {/snippet}
  {#if output}<CopyButton what="output" text={() => output} />{/if}
  {#if brief}
    <button class="earlier detail" aria-expanded="false" onclick={() => ontoggle(true)}>Show earlier output</button>
  {/if}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
  <div class="output" role="group" aria-label="Output" tabindex="0">
    <div>
      {#if open && (call.subject.length > BAR_LENGTH || call.subject.includes("\n"))}
        <pre>$ <Visible text={call.subject} /></pre>
      {/if}
      <pre class="soft">{(brief ? tail : output) || (running ? "No output yet" : "No output")}</pre>
    </div>
  </div>
</CallCard>

<style>
  .earlier:hover {
    color: var(--text);
  }

  .earlier {
    flex: none;
    padding: var(--s2) var(--s3) 0;
    outline-offset: -2px;
  }

  /* Reversed, the browser itself keeps the end in view. */
  .output {
    display: flex;
    flex-direction: column-reverse;
    padding: var(--s2) var(--s3);
    overflow: auto;
    outline-offset: -2px;
  }

  /* The command needs the room. */
  @container (width < 420px) {
    .took {
      display: none;
    }
  }
</style>
