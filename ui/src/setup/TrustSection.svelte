<!-- The user's answer to what the project would run, and the way to change it. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import type { Trust } from "../protocol/generated";
  import type { Session } from "../state/session.svelte";
  import { Task } from "../state/task.svelte";
  import { count } from "../text/format";
  import Runs from "./Runs.svelte";

  const { session, trust }: { session: Session; trust: Trust } = $props();
  const task = new Task();
  const waiting = $derived(trust.items.filter((item) => !item.trusted));
  const inForce = $derived(trust.items.filter((item) => item.trusted));
  const trusted = $derived(waiting.length === 0);
  const undecided = $derived(trust.state === "undecided");
  let open = $state(false);

  async function answer(yes: boolean): Promise<void> {
    await task.run(() => session.setup.answerTrust(trust, yes));
    open = false;
  }
</script>

<section aria-label="Trust">
  <div class="row">
    <h3 class="grow">Trust</h3>
    <span class={["pill", trusted ? "tone-good" : "tone-warn"]}>
      {undecided ? "Waits for your answer" : trusted ? "Trusted" : "Declined"}
    </span>
  </div>
  <div class="row">
    <p class="detail grow">
      {trusted ? `${count(trust.items.length, "item")} may run.` : `${count(waiting.length, "item")} will not run.`}
    </p>
    {#if !undecided}
      <button class="link detail" aria-expanded={open} onclick={() => (open = !open)}>
        {open ? "Hide" : "Review"}
      </button>
    {/if}
  </div>
  {#if task.problem}<Banner message={task.problem} />{/if}
  {#if open && !undecided}
    {#if !trusted}
      <Runs items={waiting} folder={session.folder} />
      <button class="button" disabled={task.busy} onclick={() => answer(true)}>Trust this project</button>
    {/if}
    {#if inForce.length > 0}
      {#if !trusted}<p class="detail">You trusted this earlier, so it may run:</p>{/if}
      <Runs items={inForce} folder={session.folder} />
      <button class="button" disabled={task.busy} onclick={() => answer(false)}>Stop trusting this project</button>
    {/if}
  {/if}
</section>
