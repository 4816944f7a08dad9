import type { Namespace } from "@/api/types";

/** A catalog or a namespace, with the figures of everything beneath it. */
export interface TreeNode {
  /** The catalog, then the namespace's levels. */
  path: string[];
  tables: number;
  bytes: number;
  children: Map<string, TreeNode>;
}

const nodeAt = (path: string[]): TreeNode => ({ path, tables: 0, bytes: 0, children: new Map() });

/** The API lists only namespaces that hold tables, so the levels above them are made here. */
export function buildTree(namespaces: Namespace[]): TreeNode {
  const root = nodeAt([]);
  for (const { catalog, namespace, tables, charged_bytes } of namespaces) {
    let node = root;
    const lineage = [root];
    for (const name of [catalog, ...namespace]) {
      const child = node.children.get(name) ?? nodeAt([...node.path, name]);
      node.children.set(name, child);
      lineage.push(child);
      node = child;
    }
    for (const ancestor of lineage) {
      ancestor.tables += tables;
      ancestor.bytes += charged_bytes;
    }
  }
  return root;
}
