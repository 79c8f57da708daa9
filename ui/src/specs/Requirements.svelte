<!-- Some requirements, each of which opens its document at its place. -->
<script lang="ts">
  import type { SpecRequirement } from "../protocol/generated";

  interface Props {
    requirements: SpecRequirement[];
    onread: (requirement: SpecRequirement) => void;
  }

  const { requirements, onread }: Props = $props();
  const MOST = 50;
</script>

<ul class="plain detail" aria-label="Requirements">
  {#each requirements.slice(0, MOST) as requirement (requirement.line)}
    <li>
      <button class="row" title={requirement.text} onclick={() => onread(requirement)}>
        <span class="link figure">{requirement.id}</span> <span class="clip">{requirement.text}</span>
      </button>
    </li>
  {/each}
  {#if requirements.length > MOST}<li>and {requirements.length - MOST} more</li>{/if}
</ul>

<style>
  button {
    max-width: 100%;
    min-height: var(--s6);
  }
</style>
