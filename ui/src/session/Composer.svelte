<!-- Where the next prompt is written. -->
<script lang="ts">
  import { onMount } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { stepped } from "../text/keys";
  import { submit } from "./actions";
  import { suggestions } from "./commands";
  import ContextRing from "./ContextRing.svelte";

  const { session }: { session: Session } = $props();
  const app = useApp();
  const id = $props.id();

  let field = $state<HTMLTextAreaElement>();
  let width = $state(0);
  let chosen = $state(0);
  const offered = $derived(suggestions(session.draft.text));
  const model = $derived(session.tour ? "Recorded tour" : session.model || app.settings?.connection?.model);

  export function focus(): void {
    field?.focus();
  }

  function pressed(event: KeyboardEvent): void {
    const suggestion = offered[chosen];
    const step = suggestion ? stepped(event.key, chosen, offered.length) : null;
    if (step !== null) {
      chosen = step;
    } else if (suggestion && event.key === "Tab" && !event.shiftKey) {
      session.draft.text = `${suggestion.name} `;
    } else if (event.key === "Enter" && !event.shiftKey) {
      send(suggestion?.name);
    } else {
      return;
    }
    event.preventDefault();
  }

  function send(command?: string): void {
    if (command) session.draft.text = command;
    focus();
    submit(app, session);
  }

  /** Send takes Stop's place, so a double click on Stop must not send the draft. */
  function clickedSend(event: MouseEvent): void {
    if (event.detail < 2) send();
  }

  $effect(() => {
    if (!field) return;
    field.style.height = "";
    if (session.draft.text && width) field.style.height = `${field.scrollHeight}px`;
  });

  onMount(focus);

  // A dialog gives the focus back to its opener, which a restore or a rewind has removed.
  $effect(() => {
    if (!app.dialog && document.activeElement === document.body) focus();
  });
</script>

<div class="composer" bind:clientWidth={width}>
  {#if offered.length > 0}
    <div class="commands card" role="listbox" aria-label="Commands" {id}>
      {#each offered as { name, hint }, index (name)}
        <button
          class="row"
          role="option"
          tabindex="-1"
          id="{id}-{index}"
          aria-selected={index === chosen}
          onclick={() => send(name)}
        >
          <code>{name}</code><span class="detail clip">{hint}</span>
        </button>
      {/each}
    </div>
  {/if}
  <textarea
    rows="1"
    aria-label="Prompt"
    aria-controls={offered.length > 0 ? id : undefined}
    aria-activedescendant={offered.length > 0 ? `${id}-${chosen}` : undefined}
    placeholder={session.busy ? "Write your next prompt while Belay works" : "Ask for a change, or type / for commands"}
    bind:this={field}
    bind:value={session.draft.text}
    oninput={() => (chosen = 0)}
    onkeydown={pressed}></textarea>
  <div class="tools row">
    <button
      class="button quiet model"
      title="Change the model in Settings"
      onclick={() => (app.dialog = { kind: "settings" })}
    >
      <Icon name={session.tour ? "play" : "model"} /><span class="clip">{model || "Connect a model"}</span>
    </button>
    {#if session.status === "working"}<span class="spinner"></span>{/if}
    <span class="detail grow clip">
      {#if !session.draft.saved}This draft is too long to be kept if you quit.
      {:else if session.busy && session.draft.text}You can send this when the turn ends.
      {:else if session.status === "working"}Working…{/if}
    </span>
    {#if session.usage}<ContextRing usage={session.usage} />{/if}
    {#if session.busy}
      <button
        class="button"
        onclick={() => {
          session.cancel();
          focus();
        }}
      >
        <Icon name="stop" size={12} />Stop
      </button>
    {:else}
      <button class="button primary" disabled={!session.canSend || !session.draft.text.trim()} onclick={clickedSend}>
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

  textarea {
    display: block;
    width: 100%;
    max-height: 28vh;
    padding: var(--s3) var(--s4) var(--s1);
    outline: none;
    font-size: var(--size-prose);
    resize: none;
  }

  .tools {
    padding: var(--s1) var(--s2) var(--s2) calc(var(--s1) + var(--s0));
  }

  .model {
    max-width: 45%;
  }

  .commands {
    position: absolute;
    inset: auto 0 calc(100% + var(--s2));
    z-index: 1;
    padding: var(--s1);
    background: var(--raised);
    box-shadow: var(--float);
  }

  .commands button {
    width: 100%;
    padding: var(--s1) var(--s3);
    border-radius: var(--radius-small);
  }

  .commands code {
    min-width: 14ch;
  }

  .commands button:hover,
  [aria-selected="true"] {
    background: var(--selected);
  }
</style>
