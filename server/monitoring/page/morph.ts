/// <reference lib="dom" />

/**
 * Makes the children of `target` like `wanted`, and touches only what differs. So the figures stay live while a name is
 * selected or a link has the focus. Elements with a `data-key` are matched by it, and the others by their order.
 */
export function morph(target: Node, wanted: readonly Node[]): void {
  const unused = [...target.childNodes];
  const nodes = wanted.map((next) => {
    const at = unused.findIndex((node) => node.nodeName === next.nodeName && keyOf(node) === keyOf(next));
    return at < 0 ? next : update(unused.splice(at, 1)[0] as Node, next);
  });
  for (const node of unused) node.remove();

  // A node that is moved loses its focus and selection, so the others move around it.
  const inUse = (node: Node): boolean =>
    node.contains(document.activeElement) || node.contains(getSelection()?.anchorNode ?? null);
  let cursor: Node | null = target.firstChild;
  for (const node of nodes) {
    if (node === cursor || inUse(node)) cursor = node.nextSibling;
    else target.insertBefore(node, cursor);
  }
}

function update(node: Node, next: Node): Node {
  if (node.isEqualNode(next)) return node;
  if (!(node instanceof Element && next instanceof Element)) {
    node.nodeValue = next.nodeValue;
    return node;
  }
  for (const name of node.getAttributeNames()) if (!next.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of next.attributes) {
    // The page's security policy lets a script set styles only through this property.
    if (name === 'style') (node as HTMLElement).style.cssText = value;
    else if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  morph(node, [...next.childNodes]);
  return node;
}

function keyOf(node: Node): string | undefined {
  return node instanceof HTMLElement ? node.dataset.key : undefined;
}
