import { Button, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ChevronDown, ChevronRight, Folder, Layers } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { namespacesQuery } from "@/api/namespaces";
import { Loaded } from "@/components/States";
import { useFormat } from "@/format/format";
import classes from "./Tables.module.css";
import { buildTree, type TreeNode } from "./tree";

const batch = 100;

export function NamespaceTree({ selected }: { selected: string[] }) {
  const { t } = useTranslation();
  const tree = useQuery({ ...namespacesQuery, select: buildTree });
  return (
    <nav className={classes.tree} aria-label={t("tables.tree")}>
      <Loaded query={tree} height={200}>
        {(root) => (
          <>
            <div className={classes.row} data-selected={selected.length === 0 || undefined}>
              <span className={classes.toggle}>
                <Layers size={13} />
              </span>
              <NodeLink node={root} />
            </div>
            <Children node={root} selected={selected} />
          </>
        )}
      </Loaded>
    </nav>
  );
}

interface NodeProps {
  node: TreeNode;
  selected: string[];
}

function Children({ node, selected }: NodeProps) {
  const { t } = useTranslation();
  const [shown, setShown] = useState(batch);
  const children = [...node.children];
  return (
    <ul>
      {children
        .filter(([name], place) => place < shown || name === selected[node.path.length])
        .map(([name, child]) => (
          <Branch key={name} node={child} selected={selected} />
        ))}
      {children.length > shown && (
        <li>
          <Button
            variant="subtle"
            size="compact-xs"
            ml={18}
            onClick={() => setShown(shown + batch)}
          >
            {t("list.more", { count: children.length - shown })}
          </Button>
        </li>
      )}
    </ul>
  );
}

function Branch({ node, selected }: NodeProps) {
  const { t } = useTranslation();
  const onPath = node.path.every((name, depth) => selected[depth] === name);
  const [toggled, setToggled] = useState<boolean>();
  const expanded = toggled ?? (onPath || node.path.length === 1);
  const Chevron = expanded ? ChevronDown : ChevronRight;
  return (
    <li>
      <div
        className={classes.row}
        data-selected={(onPath && selected.length === node.path.length) || undefined}
      >
        {node.children.size > 0 ? (
          <button
            type="button"
            className={classes.toggle}
            aria-expanded={expanded}
            aria-label={t("tables.toggle", { name: node.path.join(".") })}
            onClick={() => setToggled(!expanded)}
          >
            <Chevron size={13} />
          </button>
        ) : (
          <span className={classes.toggle}>
            <Folder size={13} />
          </span>
        )}
        <NodeLink node={node} />
      </div>
      {expanded && node.children.size > 0 && <Children node={node} selected={selected} />}
    </li>
  );
}

function NodeLink({ node: { path, tables, bytes } }: { node: TreeNode }) {
  const { t } = useTranslation();
  const format = useFormat();
  const [catalog, ...levels] = path;
  const name = path.at(-1) ?? t("tables.allCatalogs");
  return (
    <Link
      from="/tables"
      search={(search) => ({
        ...search,
        catalog,
        namespace: levels.length > 0 ? levels : undefined,
      })}
      activeOptions={{ exact: true }}
      title={`${name} · ${t("unit.tables", { count: tables })} · ${format.bytes(bytes)}`}
    >
      <Text span inherit truncate>
        {name}
      </Text>{" "}
      <Text span size="xs" c="dimmed" className="figure">
        {format.count(tables)}
      </Text>
    </Link>
  );
}
