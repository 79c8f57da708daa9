<!-- Always dark on light, with the margin of four modules that scanners need. -->
<script lang="ts">
  const { rows }: { rows: string[] } = $props();
  const side = $derived(rows.length + 8);
  const path = $derived(
    rows
      .flatMap((row, y) => [...row.matchAll(/1+/g)].map((run) => `M${run.index} ${y}h${run[0].length}v1H${run.index}z`))
      .join(""),
  );
</script>

<svg role="img" aria-label="Pairing code" viewBox="-4 -4 {side} {side}" width={side * 4} shape-rendering="crispEdges">
  <rect x="-4" y="-4" width={side} height={side} fill="#fff" />
  <path d={path} fill="#000" />
</svg>

<style>
  svg {
    flex: none;
    border: var(--border);
    border-radius: var(--radius-card);
  }
</style>
