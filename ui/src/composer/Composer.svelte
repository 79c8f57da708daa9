<!-- Where the next message is written: a prompt, or during a turn a message that steers it. -->
<script lang="ts">
  import { onMount, tick, untrack } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import { submit } from "../session/actions";
  import { attachedPath } from "../state/attachments";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { stepped } from "../text/keys";
  import Choices from "./Choices.svelte";
  import ContextRing from "./ContextRing.svelte";
  import { pastedImages } from "./paste";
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
  const canSteer = $derived(session.busy && !draft.empty && !draft.hasPasted);

  const placeholder = $derived.by(() => {
    const planning = session.options.mode?.current === "plan";
    const purpose = session.busy ? "Steer the agent while it works" : planning ? "Ask for a plan" : "Ask for a change";
    return `${purpose}. @ for files, / for commands`;
  });

  export function focus(): void {
    field?.focus();
  }

  function pressed(event: KeyboardEvent): void {
    const step = suggesting ? stepped(event.key, suggestions.chosen, suggestions.items.length) : null;
    const completes = event.key === "Tab" && suggesting && !event.shiftKey;
    if (step !== null) {
      suggestions.chosen = step;
    } else if (completes || (event.key === "Enter" && !event.shiftKey)) {
      void confirm(event);
    } else {
      if (/^(Escape|Arrow|Home|End|Page)/.test(event.key)) suggestions.close();
      return;
    }
    event.preventDefault();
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

  function pasted({ clipboardData }: ClipboardEvent): void {
    if (!clipboardData) return;
    pastedImages(clipboardData).then(
      (images) => draft.attach(images),
      (error: unknown) => session.report(error),
    );
  }

  function detach(index: number): void {
    draft.attachments = draft.attachments.toSpliced(index, 1);
    focus();
  }

  $effect(() => {
    if (!field) return;
    field.style.height = "";
    if (draft.text && width) field.style.height = `${field.scrollHeight}px`;
  });

  onMount(focus);

  // A dialog gives the focus back to its opener, which a restore or a rewind has removed.
  $effect(() => {
    if (!app.dialog && document.activeElement === document.body) focus();
  });
</script>

<div class="composer" bind:clientWidth={width}>
  {#if suggesting || suggestions.remark}
    {#await import("./SuggestionList.svelte") then { default: SuggestionList }}<SuggestionList
        {id}
        {suggestions}
        onchoose={(chosen: Suggestion) => accept(chosen, true)}
      />{/await}
  {/if}
  {#if draft.attachments.length > 0}
    {#await import("../parts/Chips.svelte") then { default: Chips }}<div class="chips">
        <Chips items={draft.attachments} onremove={detach} />
      </div>{/await}
  {/if}
  <textarea
    rows="1"
    aria-label="Prompt"
    aria-controls={suggesting ? id : undefined}
    aria-activedescendant={suggesting ? `${id}-${suggestions.chosen}` : undefined}
    {placeholder}
    bind:this={field}
    bind:value={draft.text}
    oninput={({ currentTarget }) =>
      suggestions.update(currentTarget.value, currentTarget.selectionStart, session.commands)}
    onblur={() => suggestions.close()}
    onpointerdown={() => suggestions.close()}
    onpaste={pasted}
    onkeydown={pressed}></textarea>
  {#if !draft.saved}
    <p class="detail">This draft is too long to be kept if you quit.</p>
  {:else if session.busy && draft.hasPasted}
    <p class="detail">A message with a pasted image can go once the turn has ended.</p>
  {/if}
  <div class="tools row">
    <Choices {session} onchosen={focus} />
    {#if session.status === "working"}<span class="spinner"></span>{/if}
    <span class="detail grow clip">{session.status === "working" && !canSteer ? "Working…" : ""}</span>
    {#if session.usage}<ContextRing usage={session.usage} />{/if}
    {#if canSteer}
      <button class="button" title="Wait until this turn has ended (Alt+Enter)" onclick={() => send(true)}>
        Queue
      </button>
      <button class="button primary" title="Enter this turn at its next step (Enter)" onclick={() => send(false)}>
        <Icon name="up" size={12} />Steer
      </button>
    {/if}
    {#if session.busy}
      <button class="button" onclick={stop}><Icon name="stop" size={12} />Stop</button>
    {:else}
      <button class="button primary" disabled={!session.canSend || draft.empty} onclick={clickedSend}>
        <Icon name="up" size={12} />Send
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
    background: var(--raised);
    box-shadow: var(--lift);
    transition: border-color var(--quick);
  }

  .composer:has(textarea:focus) {
    border-color: var(--line-strong);
  }

  .chips {
    margin-bottom: calc(-1 * var(--s1));
    padding: var(--s3) var(--s3) 0;
  }

  textarea {
    display: block;
    width: 100%;
    max-height: 28vh;
    padding: var(--s3) var(--s3) var(--s1);
    outline: none;
    font-size: var(--size-prose);
    resize: none;
  }

  p {
    padding: 0 var(--s3);
  }

  .tools {
    padding: var(--s2) var(--s3) var(--s3);
  }
</style>
