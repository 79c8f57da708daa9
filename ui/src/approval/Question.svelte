<!-- The agent's question, with its answers and room for the user's own. -->
<script lang="ts">
  import type { PermissionOption } from "@agentclientprotocol/sdk";
  import { submits } from "../parts/form";
  import type { AnswerMeta } from "../protocol/generated";
  import Quoted from "../text/Quoted.svelte";

  interface Props {
    text: string;
    options: PermissionOption[];
    armed: boolean;
    onanswer: (option: PermissionOption | undefined, details?: AnswerMeta) => void;
  }

  const { text, options, armed, onanswer }: Props = $props();
  const answers = $derived(options.filter(({ kind }) => kind === "allow_once"));
  const other = $derived(options.find(({ kind }) => kind === "reject_once"));
  let words = $state("");

  const submit = submits(() => onanswer(other, { note: words.trim() }));
</script>

<p><Quoted {text} /></p>
{#if answers.length > 0}
  <div class="answers">
    {#each answers as answer (answer.optionId)}
      <button class="button large" disabled={!armed} onclick={() => onanswer(answer)}>
        <span><Quoted text={answer.name} /></span>
      </button>
    {/each}
  </div>
{/if}
<form class="row" onsubmit={submit}>
  <input
    class="field"
    aria-label="Your answer"
    placeholder={answers.length > 0 ? "Or answer in your own words" : "Your answer"}
    bind:value={words}
  />
  <button class="button large quiet" type="button" disabled={!armed} onclick={() => onanswer(other)}>Skip</button>
  <button class="button large primary" disabled={!armed || !words.trim()}>Answer</button>
</form>

<style>
  p {
    flex: none;
    max-height: 30vh;
    overflow: auto;
    font-size: var(--size-prose);
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  .answers {
    display: flex;
    flex-wrap: wrap;
    gap: var(--s2);
  }

  .answers .button {
    max-width: 100%;
    height: auto;
    min-height: var(--control-large);
    padding-block: var(--s1);
    overflow-wrap: anywhere;
    white-space: normal;
  }
</style>
