import type { FromPage } from '../messages.ts';

type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

const editor = acquireVsCodeApi();

export const send = (message: FromPage): void => editor.postMessage(message);

export function setAttributes<E extends Element>(element: E, attributes: Attributes): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
  return element;
}

/** Strings become text nodes, so nothing from a cluster is ever parsed as markup. */
export function html(tag: string, attributes: Attributes, ...children: Child[]): HTMLElement {
  const element = setAttributes(document.createElement(tag), attributes);
  element.append(...children.filter((child): child is Node | string => !!child));
  return element;
}

export const svg = (tag: string, attributes: Attributes): SVGElement =>
  setAttributes(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes);
