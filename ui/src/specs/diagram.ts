// Draws Mermaid's text as a picture that can do nothing: no script, link, HTML or request is left in it.

import purify from "dompurify";
import mermaid from "mermaid";

export interface Picture {
  svg: SVGSVGElement;
  sheet: CSSStyleSheet;
}

const SIZE = 14;
/** Mermaid lets an edge's line run through its label. */
const LABELS = ".edgeLabel rect { fill: var(--page) !important; opacity: 1 !important }";
let drawn = 0;
/** Mermaid has one configuration, so diagrams take turns. */
let turn: Promise<unknown> = Promise.resolve();

export function draw(text: string, dark: boolean): Promise<Picture> {
  const picture = turn.then(async () => inert(await render(text, dark)));
  turn = picture.catch(() => undefined);
  return picture;
}

async function render(text: string, dark: boolean): Promise<string> {
  const { fontFamily } = getComputedStyle(document.body);
  const settings = {
    startOnLoad: false,
    securityLevel: "strict",
    suppressErrorRendering: true,
    htmlLabels: false,
    theme: dark ? "dark" : "neutral",
    themeCSS: "",
    themeVariables: { fontFamily, fontSize: `${SIZE}px` },
    fontFamily,
    maxTextSize: 50_000,
    maxEdges: 500,
  } as const;
  // A diagram may set options of its own, but none of these.
  mermaid.initialize({ ...settings, secure: ["secure", "dompurifyConfig", ...Object.keys(settings)] });
  const bench = document.body.appendChild(document.createElement("div"));
  bench.inert = true;
  bench.style.cssText = `position: fixed; inset: 0; contain: strict; opacity: 0; font-size: ${SIZE}px; line-height: normal`;
  // Shapes are measured in the page, and need their styles for that. Mermaid confines them to its diagram's id.
  const lent = new CSSStyleSheet();
  const watcher = new MutationObserver(() => {
    if (lent.cssRules.length === 0) lent.replaceSync(bench.querySelector("style")?.textContent ?? "");
  });
  watcher.observe(bench, { childList: true, subtree: true });
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, lent];
  try {
    return (await mermaid.render(`diagram-${drawn++}`, text, bench)).svg;
  } finally {
    watcher.disconnect();
    bench.remove();
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== lent);
  }
}

/** The policy refuses `<style>` and `style=`, but lets a script set the same styles. */
function inert(markup: string): Picture {
  const clean = purify.sanitize(markup, {
    USE_PROFILES: { svg: true, svgFilters: true },
    ADD_ATTR: ["dominant-baseline"],
    FORBID_TAGS: ["image", "feImage"],
    FORBID_ATTR: ["href", "xlink:href"],
    RETURN_DOM_FRAGMENT: true,
  });
  const svg = clean?.querySelector("svg");
  if (!svg) throw new Error("It has nothing to draw.");
  for (const link of svg.querySelectorAll("a")) {
    const group = document.createElementNS(svg.namespaceURI, "g");
    group.setAttribute("transform", link.getAttribute("transform") ?? "");
    group.append(...link.childNodes);
    link.replaceWith(group);
  }
  const sheet = new CSSStyleSheet();
  const styles = [...svg.querySelectorAll("style")];
  sheet.replaceSync([...styles.map((style) => style.textContent), LABELS].join("\n"));
  styles.forEach((style) => style.remove());
  for (const element of [svg, ...svg.querySelectorAll<SVGElement>("[style]")]) {
    element.style.cssText = element.getAttribute("style") ?? "";
  }
  return { svg, sheet };
}
