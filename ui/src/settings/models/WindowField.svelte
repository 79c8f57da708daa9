<!-- The size of a model's context window. -->
<script lang="ts">
  let { value = $bindable() }: { value: number | null } = $props();
</script>

<label class="labelled">
  Context window
  <input class="field" aria-label="Context window" type="number" min="1" placeholder="In tokens, if known" bind:value />
</label>
