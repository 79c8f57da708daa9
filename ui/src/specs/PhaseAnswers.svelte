<!-- The answers to a finished document: feedback, or approval. -->
<script lang="ts">
  import type { PermissionOption } from "@agentclientprotocol/sdk";
  import type { Approval } from "../protocol/client";
  import { useApp } from "../state/context";
  import FeedbackForm from "./FeedbackForm.svelte";

  const { approval, armed, onanswer }: { approval: Approval; armed: boolean; onanswer: () => void } = $props();
  const app = useApp();
  const approving = $derived(approval.options.filter(({ kind }) => kind === "allow_once"));
  const other = $derived(approval.options.find(({ kind }) => kind === "reject_once"));

  function answer(option: PermissionOption | undefined, note?: string): void {
    const [asked, done] = [approval, onanswer];
    app.answer(asked, option, { note });
    done();
  }
</script>

<FeedbackForm disabled={!armed} onsend={(words: string) => answer(other, words)} />
<div class="answers row">
  {#each approving as option, index (option.optionId)}
    <button class={["button large", { primary: index === 0 }]} disabled={!armed} onclick={() => answer(option)}>
      {option.name}
    </button>
  {/each}
  <button class="button large quiet" disabled={!armed} onclick={() => answer(other)}>Later</button>
</div>

<style>
  .answers {
    flex-wrap: wrap;
  }
</style>
