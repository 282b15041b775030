import type { FieldNode } from '../../../../shared/describe/frame-detail.ts';

/** An array with no more items than this shows their fields without being asked. */
const FEW_ITEMS = 3;

export interface TreeLine {
  node: FieldNode;
  depth: number;
  /** Undefined for a leaf. */
  open: boolean | undefined;
  parent: TreeLine | undefined;
  /** From 1, among `siblings`. */
  position: number;
  siblings: number;
}

/** The nodes that start open: small ones, and those that lead to an error or a change. */
export function openAtFirst(fields: FieldNode[]): Set<string> {
  const open = new Set<string>();
  const visit = (node: FieldNode, crowded: boolean): boolean => {
    const children = node.children ?? [];
    const many = children.length > FEW_ITEMS && children.every((child) => child.path.endsWith(']'));
    const leads = children.map((child) => visit(child, many)).includes(true);
    if (leads || (!crowded && node.path !== 'Header')) open.add(node.path);
    return leads || node.tone === 'error' || node.change !== undefined;
  };
  for (const field of fields) visit(field, false);
  return open;
}

export function treeLines(fields: FieldNode[], isOpen: (path: string) => boolean): TreeLine[] {
  const lines: TreeLine[] = [];
  const add = (nodes: FieldNode[], depth: number, parent: TreeLine | undefined): void => {
    for (const [index, node] of nodes.entries()) {
      const open = node.children?.length ? isOpen(node.path) : undefined;
      const line = { node, depth, open, parent, position: index + 1, siblings: nodes.length };
      lines.push(line);
      if (open) add(node.children ?? [], depth + 1, line);
    }
  };
  add(fields, 0, undefined);
  return lines;
}

/** From the top down to the innermost field that holds the byte. Empty when none does. */
export function trailToByte(fields: FieldNode[], offset: number): FieldNode[] {
  const node = fields.find(({ start, end }) => start <= offset && offset < end);
  return node ? [node, ...trailToByte(node.children ?? [], offset)] : [];
}

export function trailToPath(fields: FieldNode[], path: string): FieldNode[] {
  for (const node of fields) {
    if (node.path === path) return [node];
    const below = node.children ? trailToPath(node.children, path) : [];
    if (below.length > 0) return [node, ...below];
  }
  return [];
}
