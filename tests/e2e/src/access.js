// The body of a function that the driver runs in the page, once axe-core is there. It lists what axe-core finds.

const root = document.documentElement;
const chosen = root.dataset.theme;

async function check(theme, options) {
  root.dataset.theme = theme;
  // Colours that are still fading would be judged halfway.
  for (const animation of document.getAnimations()) {
    if (animation.effect.getComputedTiming().endTime < Infinity) animation.finish();
  }
  const { violations } = await axe.run(document, { ...options, resultTypes: ["violations"] });
  return violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id} (${theme}): ${node.html.slice(0, 200)}\n${node.failureSummary}`),
  );
}

return (async () => {
  let moved = false;
  const observer = new MutationObserver(() => (moved = true));
  observer.observe(document.body, { subtree: true, childList: true, attributes: true });
  const found = [...(await check("light", {})), ...(await check("dark", { runOnly: ["color-contrast"] }))];
  observer.disconnect();
  root.dataset.theme = chosen;
  // What came or went meanwhile was judged halfway, so the caller must ask again.
  return moved && found.length > 0 ? null : found;
})();
