<!-- Where the next message is written: a prompt, or during a turn a message that steers it. -->
<script lang="ts">
  import { onMount, tick, untrack } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import { submit } from "../session/actions";
  import { attachedPath, isOwnCommand } from "../state/attachments";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { stepped } from "../text/keys";
  import Choices from "./Choices.svelte";
  import ContextRing from "./ContextRing.svelte";
  import { historyOf, walk } from "./history";
  import { pastedImages, pastedText } from "./paste";
  import { Suggestions, type Suggestion } from "./suggestions.svelte";

  const props: { session: Session } = $props();
  const session = untrack(() => props.session);
  const { draft } = session;
  const app = useApp();
  const id = $props.id();
  const suggestions = new Suggestions(app.host, session.id);

  let field = $state<HTMLTextAreaElement>();
  let width = $state(0);
  const suggesting = $derived(suggestions.items.length > 0);
  const canSteer = $derived(session.busy && !draft.empty);
  const runs = $derived(isOwnCommand(draft.text));
  /** Shift was held for the last key, so its paste stays in the prompt however long. */
  let plainPaste = false;

  /** In a composer narrower than this, the hints would be cut off. */
  const HINTS_WIDTH = 520;
  /** This many characters fill the field at its tallest. */
  const MOST_SIZED = 10_000;
  const placeholder = $derived.by(() => {
    const planning = session.options.mode?.current === "plan";
    const purpose = session.busy ? "Steer the agent while it works" : planning ? "Ask for a plan" : "Ask for a change";
    if (width > 0 && width < HINTS_WIDTH) return purpose;
    return `${purpose}. @ for files, / for commands, ! for the shell`;
  });

  /** On a touch screen the focus raises a keyboard over the answer, and that keyboard has no Shift+Enter. */
  const touch = matchMedia("(pointer: coarse)").matches;

  export function focus(): void {
    if (!touch) field?.focus();
  }

  function pressed(event: KeyboardEvent): void {
    const step = suggesting ? stepped(event.key, suggestions.chosen, suggestions.items.length) : null;
    const completes = event.key === "Tab" && suggesting && !event.shiftKey;
    const earlier = suggesting ? null : recalled(event);
    plainPaste = event.shiftKey && event.key !== "Insert";
    if (step !== null) {
      suggestions.chosen = step;
    } else if (earlier !== null) {
      suggestions.close();
      draft.text = earlier;
    } else if (completes || (event.key === "Enter" && !event.shiftKey && !touch)) {
      void confirm(event);
    } else {
      if (/^(Escape|Arrow|Home|End|Page)/.test(event.key)) suggestions.close();
      return;
    }
    event.preventDefault();
  }

  /** Within a recalled prompt the arrows move the caret, so only at its ends do they go on. */
  function recalled({ key, shiftKey, altKey, ctrlKey, metaKey }: KeyboardEvent): string | null {
    const by = key === "ArrowUp" ? 1 : key === "ArrowDown" ? -1 : null;
    const atEnd = field?.selectionEnd === 0 || field?.selectionStart === draft.text.length;
    if (!by || !atEnd || shiftKey || altKey || ctrlKey || metaKey) return null;
    const prompts = session.checkpoints.map(({ prompt }) => prompt);
    return walk(historyOf(session.id, session.folder, prompts), draft.text, by);
  }

  /** A key that outruns the search for files still gets what was typed for. */
  async function confirm({ key, altKey }: KeyboardEvent): Promise<void> {
    if (suggestions.mention) await suggestions.settled;
    const chosen = suggestions.items[suggestions.chosen];
    if (chosen) await accept(chosen, key === "Enter");
    else if (key === "Enter") send(altKey);
  }

  async function accept(suggestion: Suggestion, runs: boolean): Promise<void> {
    const { mention } = suggestions;
    suggestions.close();
    if ("name" in suggestion) {
      // One that takes words waits for them, unless it was typed in full.
      const ready = !suggestion.input || draft.text === suggestion.name;
      draft.text = `${suggestion.name} `;
      if (runs && ready) send(false);
    } else if (mention) {
      const head = `${draft.text.slice(0, mention.start)}@${suggestion.path} `;
      draft.text = head + draft.text.slice(mention.end).replace(/^ /, "");
      draft.attach([attachedPath(session.folder, suggestion.path)]);
      await tick();
      field?.setSelectionRange(head.length, head.length);
    }
  }

  function send(afterTurn: boolean): void {
    suggestions.close();
    focus();
    submit(app, session, afterTurn);
  }

  /** Send takes Stop's place, so a double click on Stop must not send the draft. */
  function clickedSend(event: MouseEvent): void {
    if (event.detail < 2) send(false);
  }

  function stop(): void {
    session.cancel();
    focus();
  }

  function pasted(event: ClipboardEvent): void {
    const { clipboardData } = event;
    if (!clipboardData) return;
    const text = clipboardData.getData("text/plain");
    const long = plainPaste || runs ? null : pastedText(text);
    plainPaste = false;
    if (long) {
      event.preventDefault();
      draft.attach([long]);
    } else if (field?.selectionStart === 0 && isOwnCommand(text)) {
      // Only a `!` that the user types makes a command.
      field.setRangeText(" ", 0, field.selectionEnd, "end");
    }
    pastedImages(clipboardData).then(
      (images) => draft.attach(images),
      (error: unknown) => session.report(error),
    );
  }

  onMount(focus);

  // A dialog gives the focus back to its opener, which a restore or a rewind has removed.
  $effect(() => {
    if (!app.dialog && document.activeElement === document.body) focus();
  });
</script>

{#if draft.comments.all.length > 0}
  {#await import("./UnsentComments.svelte") then { default: Unsent }}<Unsent {session} ondone={focus} />{/await}
{/if}
<div class={["composer", { runs }]} bind:clientWidth={width}>
  {#if suggesting || suggestions.remark}
    {#await import("./SuggestionList.svelte") then { default: SuggestionList }}<SuggestionList
        {id}
        {suggestions}
        onchoose={(chosen: Suggestion) => accept(chosen, true)}
      />{/await}
  {/if}
  {#if draft.attachments.length > 0}
    {#await import("./Attachments.svelte") then { default: Attachments }}<Attachments {draft} ondone={focus} />{/await}
  {/if}
  <div class="sized" data-text={draft.text.slice(0, MOST_SIZED)}>
    <textarea
      rows="1"
      aria-label="Prompt"
      aria-autocomplete="list"
      aria-describedby="{id}-note"
      aria-controls={suggesting ? id : undefined}
      aria-activedescendant={suggesting ? `${id}-${suggestions.chosen}` : undefined}
      {placeholder}
      bind:this={field}
      bind:value={draft.text}
      oninput={({ currentTarget }) => {
        if (isOwnCommand(currentTarget.value)) suggestions.close();
        else suggestions.update(currentTarget.value, currentTarget.selectionStart, session.commands);
      }}
      onblur={() => suggestions.close()}
      onpointerdown={() => suggestions.close()}
      onpaste={pasted}
      onkeydown={pressed}></textarea>
  </div>
  <p class="detail" id="{id}-note" aria-live="polite">
    {#if runs}Runs in your shell, with your rights. The agent reads the output with your next prompt.
    {:else if !draft.saved}This draft is too long to be kept if you quit.{/if}
  </p>
  <div class="tools row">
    <Choices {session} onchosen={focus} />
    {#if session.status === "working"}<span class="spinner"></span>{/if}
    <span class="detail grow clip">{session.status === "working" && !canSteer ? "Working…" : ""}</span>
    {#if session.usage}<ContextRing usage={session.usage} />{/if}
    {#if canSteer}
      <button class="button" title="Wait until this turn has ended (Alt+Enter)" onclick={() => send(true)}>
        Queue
      </button>
      {#if !runs}
        <button class="button primary" title="Enter this turn at its next step (Enter)" onclick={() => send(false)}>
          <Icon name="up" size={12} />Steer
        </button>
      {/if}
    {/if}
    {#if session.busy}
      <button class="button" onclick={stop}><Icon name="stop" size={12} />Stop</button>
    {:else}
      <button class="button primary" disabled={!session.canSend || draft.empty} onclick={clickedSend}>
        <Icon name={runs ? "terminal" : "up"} size={12} />{runs ? "Run" : "Send"}
      </button>
    {/if}
  </div>
</div>

<style>
  .composer {
    position: relative;
    flex: none;
    border: var(--border);
    border-radius: var(--radius-large);
    /* No shadow: without a graphics card, blurring it again for each key takes longer than all the rest. */
    background: var(--raised);
    transition: border-color var(--quick);
  }

  .composer:has(textarea:focus) {
    border-color: var(--line-strong);
  }

  .composer.runs:has(textarea) {
    border-color: var(--accent);
  }

  .runs .sized {
    font-family: var(--mono);
    font-variant-ligatures: none;
  }

  .sized {
    position: relative;
    font-size: var(--size-prose);
  }

  /* An unseen copy gives the field its height. Measuring the field itself would move the timeline at every key. */
  .sized::after {
    display: block;
    max-height: 28vh;
    overflow: hidden;
    overflow-wrap: break-word;
    white-space: pre-wrap;
    visibility: hidden;
    content: attr(data-text) " ";
  }

  .sized::after,
  textarea {
    padding: var(--s3) var(--s3) var(--s1);
  }

  textarea {
    position: absolute;
    width: 100%;
    height: 100%;
    outline: none;
    font: inherit;
    resize: none;
  }

  p {
    padding: 0 var(--s3);
  }

  .tools {
    padding: var(--s2) var(--s3) var(--s3);
  }
</style>
