<!-- Asks the agent to change a document. -->
<script lang="ts">
  import { submits } from "../parts/form";

  const { disabled, onsend }: { disabled: boolean; onsend: (words: string) => void } = $props();
  let words = $state("");

  const submit = submits(() => onsend(words.trim()));
</script>

<form class="row" onsubmit={submit}>
  <input class="field" aria-label="Feedback" placeholder="What should change?" bind:value={words} />
  <button class="button large" disabled={disabled || !words.trim()}>Revise</button>
</form>

<style>
  form {
    flex: 1 1 calc(var(--pane) * 0.75);
  }
</style>
