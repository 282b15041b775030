/** As a `ref`, it brings an element into view when the element gets it. */
export function scrollIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}
