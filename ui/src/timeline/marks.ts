// Marks words in what is drawn, without touching its elements.

/** Labels and figures, and the bar of a card that spells its command out again below. */
const LEFT_OUT = "h2, .button, .pill, .figure, .unseen, [aria-hidden], .card:has(.output pre + pre) > .bar";

/** Every place where one of `words` stands in the parts of `root` that hold the conversation's own text. */
export function rangesOf(root: Element, words: string[]): Range[] {
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "giu");
  const nodes: { node: Node; start: number }[] = [];
  let text = "";
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.parentElement?.closest(LEFT_OUT)) continue;
    nodes.push({ node, start: text.length });
    text += node.nodeValue ?? "";
  }
  let index = 0;
  const at = (offset: number): [Node, number] => {
    while ((nodes[index + 1]?.start ?? Infinity) <= offset) index++;
    return [nodes[index]?.node ?? root, offset - (nodes[index]?.start ?? 0)];
  };
  return [...text.matchAll(pattern)].map((match) => {
    const range = new Range();
    range.setStart(...at(match.index));
    const [node, last] = at(match.index + match[0].length - 1);
    range.setEnd(node, last + 1);
    return range;
  });
}

/** `::highlight(name)` gives them their look. */
export function paint(name: "found" | "current", ranges: Range[]): void {
  const highlight = new Highlight();
  for (const range of ranges) highlight.add(range);
  highlight.priority = Number(name === "current");
  CSS.highlights.set(name, highlight);
}

/** Scrolls each box between the range and `outermost` that does not show it. */
export function scrollToRange(range: Range, outermost: Element): void {
  for (let box = range.startContainer.parentElement; box && box !== outermost; box = box.parentElement) {
    if (box.scrollHeight <= box.clientHeight) continue;
    const [inner, outer] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}
