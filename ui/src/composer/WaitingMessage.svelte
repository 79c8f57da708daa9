<!-- A message that has not entered the conversation yet, and so can still be changed. -->
<script lang="ts">
  import { onDestroy, untrack } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import type { QueuedMessage } from "../protocol/generated";
  import { isOwnCommand, messageFrom } from "../state/attachments";
  import type { Session } from "../state/session.svelte";
  import { baseName } from "../text/format";

  const props: { session: Session; message: QueuedMessage; ondone: () => void } = $props();
  const session = untrack(() => props.session);
  const { message, ondone } = $derived(props);
  const written = $derived(messageFrom(session.folder, message));
  const waits = $derived(session.busy && !message.held);
  let edited = $state<string | null>(null);
  /** The words of an unfinished edit, which must outlive the message. */
  let unsaved = "";

  function attempt(work: Promise<void>): void {
    ondone();
    work.catch((error: unknown) => session.report(error));
  }

  async function save(text: string): Promise<void> {
    stopEditing();
    await session.queue.change({ ...message, text }).catch((error: unknown) => {
      session.draft.offer(text);
      throw error;
    });
  }

  function stopEditing(): void {
    edited = null;
    unsaved = "";
    ondone();
  }

  async function sendNow(): Promise<void> {
    const sent = written;
    await session.queue.withdraw(message);
    await session.send(sent);
  }

  /** The next message takes this one's place, so a double click must not withdraw both. */
  function withdraw(event: MouseEvent): void {
    if (event.detail < 2) attempt(session.queue.withdraw(message));
  }

  function pressed(event: KeyboardEvent): void {
    if (event.key === "Escape") stopEditing();
    else if (event.key === "Enter" && !event.shiftKey) attempt(save(edited ?? ""));
    else return;
    event.preventDefault();
  }

  onDestroy(() => {
    if (unsaved) queueMicrotask(() => session.draft.offer(unsaved));
  });
</script>

<li class="row">
  {#if edited === null}
    <span class={["pill", { "tone-accent": waits && !message.afterTurn }]}>
      {!waits ? "Not sent" : message.afterTurn ? "After this turn" : "At the next step"}
    </span>
    <span class="grow clip" title={message.text}>
      {message.text}
      <code class="detail">{written.attachments.map(({ name }) => baseName(name)).join(", ")}</code>
    </span>
    {#if !session.busy}
      <button class="button" disabled={!session.canSend} onclick={() => attempt(sendNow())}>Send now</button>
    {:else if message.text && !isOwnCommand(message.text)}
      <button
        class="button quiet"
        onclick={() => attempt(session.queue.change({ ...message, afterTurn: !message.afterTurn }))}
      >
        {message.afterTurn ? "Steer instead" : "Queue instead"}
      </button>
    {/if}
    <button class="button quiet square" aria-label="Edit" title="Edit" onclick={() => (edited = message.text)}>
      <Icon name="pencil" />
    </button>
    <button class="button quiet square" aria-label="Withdraw" title="Withdraw" onclick={withdraw}>
      <Icon name="close" />
    </button>
  {:else}
    <textarea
      class="field"
      aria-label="Waiting message"
      rows={Math.min(Math.max(edited.split("\n").length, 2), 6)}
      bind:value={edited}
      oninput={({ currentTarget }) => (unsaved = currentTarget.value)}
      onkeydown={pressed}
      {@attach (field: HTMLElement) => field.focus()}></textarea>
    <button class="button quiet" onclick={stopEditing}>Cancel</button>
    <button class="button" onclick={() => attempt(save(edited ?? ""))}>Save</button>
  {/if}
</li>

<style>
  li {
    gap: var(--s1);
  }

  .pill {
    justify-content: center;
    min-width: 15ch;
    margin: 0 var(--s1) 0 calc(-1 * var(--s1));
  }

  textarea {
    margin: var(--s0) 0 var(--s0) calc(-1 * var(--s1));
  }
</style>
