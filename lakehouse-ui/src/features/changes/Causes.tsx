import { Group } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Column } from "@/components/DataTable";
import { Money, MoneyChange, None } from "@/components/Figures";
import { useWriterName, WriterLink } from "@/components/Links";
import { PagedTable } from "@/components/PagedTable";
import { Panel } from "@/components/Panel";
import { Empty } from "@/components/States";
import { Tag } from "@/components/Tag";
import { namespacePath, tablePath } from "@/format/names";
import { RunCommits } from "./Commits";
import { type ChangeRequest, type CostCause, useCauses } from "./queries";
import { type ChangesSearch, type Part, parts } from "./search";

interface CausesProps {
  by: "table" | "writer" | "run";
  request: ChangeRequest;
  search: ChangesSearch;
  actions?: ReactNode;
}

function mainPart(cause: CostCause): Part {
  const size = (part: Part) => Math.abs(Number(cause.parts[part]));
  return parts.reduce((main, part) => (size(part) > size(main) ? part : main));
}

/** The tables, the writers or the runs behind the change, or behind the chosen part of it. */
export function Causes({ by, request, search, actions }: CausesProps) {
  const { t } = useTranslation();
  const list = useCauses({ ...request, by });
  const { part } = search;
  const title = t(`changes.causes.${by}`);
  const writer: Column<CostCause> = {
    header: t("column.writer"),
    grow: true,
    priority: "medium",
    cell: (cause) => (cause.writer ? <WriterLink writer={cause.writer} /> : <None />),
  };
  return (
    <Panel
      flush
      title={title}
      note={
        part
          ? t("changes.causesOfPart", { part: t(`changes.part.${part}`) })
          : t(`changes.causesNote.${by}`)
      }
      actions={actions}
    >
      <PagedTable
        label={title}
        list={list}
        rowKey={({ table, writer, run }) => `${table?.id} ${writer?.id} ${run?.number}`}
        rowsOpen
        columns={[
          {
            header: t(`changes.cause.${by}`),
            grow: true,
            cell: (cause) => <CauseName cause={cause} search={search} />,
          },
          ...(by === "run" ? [writer] : []),
          {
            header: t("changes.mostly"),
            priority: "medium",
            cell: (cause) => t(`changes.part.${mainPart(cause)}`),
          },
          {
            header: t("changes.base"),
            numeric: true,
            priority: "low",
            cell: (cause) => <Money value={cause.base} />,
          },
          {
            header: t("period.label"),
            numeric: true,
            priority: "low",
            cell: (cause) => <Money value={cause.cost} />,
          },
          {
            header: part ? t(`changes.part.${part}`) : t("column.change"),
            numeric: true,
            cell: (cause) => <MoneyChange value={part ? cause.parts[part] : cause.change} />,
          },
        ]}
        empty={<Empty title={t("changes.noCauses")} advice={t("changes.noCausesAdvice")} />}
      />
    </Panel>
  );
}

function CauseName({ cause, search }: { cause: CostCause; search: ChangesSearch }) {
  const { t } = useTranslation();
  const nameOf = useWriterName();
  const { table, writer, run, state } = cause;
  if (run) return <RunCommits run={run} />;
  if (writer) {
    return (
      <Link
        to="/cost/changes"
        search={{ ...search, writer: writer.id, causes: undefined }}
        className="strong"
        title={nameOf(writer)}
        resetScroll={false}
      >
        {nameOf(writer)}
      </Link>
    );
  }
  if (!table) return <None />;
  return (
    <Group gap={6} wrap="nowrap">
      <span style={{ overflow: "hidden", textOverflow: "ellipsis" }} title={tablePath(table)}>
        <Link to="/cost/changes" search={{ ...search, table: table.id }} className="strong">
          {table.name}
        </Link>{" "}
        <span className="dimmed">{namespacePath(table)}</span>
      </span>
      {state && <Tag why={t(`table.stateWhy.${state}`)}>{t(`table.state.${state}`)}</Tag>}
      {cause.cut_short && (
        <Tag tone="warning" why={t("changes.cutShortWhy")}>
          {t("changes.cutShort")}
        </Tag>
      )}
    </Group>
  );
}
