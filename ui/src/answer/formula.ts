// Shows a formula as MathML. The elements are created one by one from the engine's tree, so no markup is parsed.

import * as backend from '../lib/backend';
import type { MathElement } from '../lib/protocol';

const MATHML_NAMESPACE = 'http://www.w3.org/1998/Math/MathML';
const MAX_CACHED_FORMULAS = 1000;

/** Keyed by `buildCacheKey`. A draft is rendered again at each update, and would flicker without it. */
const treeCache = new Map<string, MathElement | null>();
/** The cache key of the formula that each container is to show. */
const pendingKeys = new WeakMap<HTMLElement, string>();

/** Replaces the content of `container` with the formula, or with `latex` itself if that cannot be converted. */
export async function renderFormula(container: HTMLElement, latex: string, isDisplay: boolean): Promise<void> {
  const key = buildCacheKey(latex, isDisplay);
  pendingKeys.set(container, key);
  let tree = treeCache.get(key);
  if (tree === undefined) {
    tree = await backend.convertFormula(latex, isDisplay).catch(() => null);
    if (treeCache.size >= MAX_CACHED_FORMULAS) treeCache.clear();
    treeCache.set(key, tree);
  }
  if (pendingKeys.get(container) !== key) return;
  container.replaceChildren(
    tree ? createMathElement(tree) : Object.assign(document.createElement('code'), { textContent: latex }),
  );
}

function buildCacheKey(latex: string, isDisplay: boolean): string {
  return `${isDisplay} ${latex}`;
}

function createMathElement({ tag, attributes, text, children }: MathElement): Element {
  const element = document.createElementNS(MATHML_NAMESPACE, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...(text ? [text] : children.map(createMathElement)));
  return element;
}
