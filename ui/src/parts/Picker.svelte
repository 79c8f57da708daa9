<!-- A modal field with a list under it, from which the arrow keys and Enter choose. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";
  import { useApp } from "../state/context";
  import { stepped } from "../text/keys";
  import Icon from "./Icon.svelte";
  import { modal } from "./modal";

  interface Props {
    label: string;
    /** The field's name. */
    field: string;
    placeholder: string;
    wide?: boolean;
    entries: T[];
    status: string;
    oninput: (query: string) => void;
    onchoose: (entry: T) => void;
    option: Snippet<[T]>;
  }

  const { label, field, placeholder, wide = false, entries, status, oninput, onchoose, option }: Props = $props();
  const app = useApp();
  const id = $props.id();

  let reached = $state(0);
  const chosen = $derived(Math.max(0, Math.min(reached, entries.length - 1)));

  function typed({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    reached = 0;
    oninput(currentTarget.value);
  }

  function pressed(event: KeyboardEvent): void {
    const [step, entry] = [stepped(event.key, chosen, entries.length), entries[chosen]];
    if (step !== null) reached = step;
    else if (event.key === "Enter" && entry) onchoose(entry);
    else return;
    event.preventDefault();
  }

  function close(event: Event): void {
    event.preventDefault();
    app.dialog = null;
  }
</script>

<dialog
  class={{ wide }}
  aria-label={label}
  oncancel={close}
  onpointerdown={(event) => event.target === event.currentTarget && close(event)}
  {@attach modal}
>
  <div class="query row">
    <Icon name="search" />
    <input
      class="grow"
      role="combobox"
      aria-label={field}
      aria-expanded={entries.length > 0}
      aria-controls={id}
      aria-activedescendant={entries.length > 0 ? `${id}-${chosen}` : undefined}
      {placeholder}
      spellcheck="false"
      oninput={typed}
      onkeydown={pressed}
    />
  </div>
  <div class="options" role="listbox" aria-label="Results" hidden={entries.length === 0} {id}>
    {#each entries as entry, index (index)}
      <button
        class="row"
        role="option"
        tabindex="-1"
        id="{id}-{index}"
        aria-selected={index === chosen}
        onclick={() => onchoose(entry)}
        {@attach index === chosen && ((button: HTMLElement) => button.scrollIntoView({ block: "nearest" }))}
      >
        {@render option(entry)}
      </button>
    {/each}
  </div>
  <p class="detail" role="status">{status}</p>
</dialog>

<style>
  dialog {
    width: var(--form);
    max-width: calc(100vw - var(--s6));
    margin: 12vh auto auto;
    padding: 0;
    border: var(--border);
    border-radius: var(--radius-large);
    background: var(--raised);
    box-shadow: var(--float);
    color: var(--text);
  }

  .wide {
    width: var(--column);
  }

  dialog::backdrop {
    background: var(--backdrop);
  }

  .query {
    padding: 0 var(--s4);
    border-bottom: var(--border);
    color: var(--text-faint);
  }

  input {
    height: var(--bar);
    outline: none;
    color: var(--text);
    font-size: var(--size-prose);
  }

  .options {
    max-height: 50vh;
    padding: var(--s1);
    overflow: auto;
    scroll-padding: var(--s1);
  }

  button {
    width: 100%;
    height: var(--control-large);
    padding: 0 var(--s3);
    border-radius: var(--radius);
  }

  button:hover {
    background: var(--hover);
  }

  button[aria-selected="true"] {
    background: var(--selected);
  }

  p:not(:empty) {
    padding: var(--s3) var(--s4);
    overflow-wrap: anywhere;
  }
</style>
