<!-- Above a cloud session's composer: where its work goes, and the way on when that has stopped. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import Icon from "../parts/Icon.svelte";
  import { call } from "../protocol/client";
  import type { CloudState } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { Task } from "../state/task.svelte";

  const { session }: { session: Session } = $props();
  const app = useApp();
  const task = new Task();

  let cloud = $state.raw<CloudState>();
  const problem = $derived(session.busy ? undefined : cloud?.problem);
  const pushed = $derived(cloud?.pushed?.branch === cloud?.branch ? cloud?.pushed : undefined);
  /** Moves whenever the state on the host may have. */
  const moment = $derived([session.status, session.replays, session.sending === null].join());
  let command = $derived(cloud?.setup ?? "");
  let branch = $derived(cloud?.branch ?? "");

  /** A failure leaves the last state on show. The timeline tells of a lost connection. */
  async function refresh(): Promise<void> {
    cloud = await call(app.host, "_belay/cloud/get", { sessionId: session.id }).catch(() => cloud);
  }

  $effect(() => {
    if (moment) void refresh();
  });

  function act(event: SubmitEvent, request: () => Promise<unknown>): void {
    event.preventDefault();
    void task.run(() => request().then(refresh));
  }

  const setUp = (command: string): Promise<unknown> =>
    call(app.host, "_belay/cloud/setup", { sessionId: session.id, command });
  const deliver = (): Promise<unknown> => call(app.host, "_belay/cloud/deliver", { sessionId: session.id, branch });
</script>

{#if cloud}
  {const message = $derived(task.problem ?? problem?.message)}
  <h2 class="unseen">Cloud session</h2>
  {#if message}<Banner {message} ondismiss={task.problem ? () => (task.problem = null) : undefined} />{/if}
  {#if problem?.stage === "setup"}
    <form class="lid row" aria-label="Set-up" onsubmit={(event) => act(event, () => setUp(command))}>
      <textarea
        class="field"
        aria-label="Set-up command"
        rows={Math.min(command.split("\n").length, 5)}
        spellcheck="false"
        autocapitalize="off"
        bind:value={command}></textarea>
      <button class="button" type="button" disabled={task.busy} onclick={() => task.run(() => setUp("").then(refresh))}>
        Skip
      </button>
      <button class="button primary" disabled={task.busy}>Run again</button>
    </form>
  {:else if cloud.waiting !== null && !session.busy}
    <form class="lid row" aria-label="Waiting task" onsubmit={(event) => act(event, () => setUp(""))}>
      <span class="detail grow clip" title={cloud.waiting}>Not sent yet: {cloud.waiting}</span>
      <button class="button primary" disabled={task.busy}>Try again</button>
    </form>
  {:else}
    <form class="lid row" aria-label="Delivery" onsubmit={(event) => act(event, deliver)}>
      <Icon name="branch" size={13} />
      {#if problem?.stage === "delivery"}
        <input class="field" aria-label="Branch" required spellcheck="false" autocapitalize="off" bind:value={branch} />
      {:else}
        <span class="detail grow clip" title="{cloud.branch}, from {cloud.base} of {cloud.url}">
          {pushed ? "Pushed to" : cloud.hold ? "Not pushed yet:" : "Will be pushed to"}
          <code>{cloud.branch}</code>
        </span>
      {/if}
      {#if pushed?.pullRequest}
        {const page = $derived(pushed.pullRequest)}
        <button class="button" type="button" title={page} onclick={() => app.host.openLink(page)}>Pull request</button>
      {/if}
      <button class={["button", { primary: problem?.stage === "delivery" }]} disabled={task.busy || !session.canSend}>
        Deliver
      </button>
    </form>
  {/if}
{/if}

<style>
  .field {
    font-family: var(--mono);
    font-size: var(--size-detail);
  }

  input.field {
    height: var(--control);
  }
</style>
