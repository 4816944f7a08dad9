import { Link } from "@tanstack/react-router";
import { ArrowRight, History } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { type PagedList, usePagedList } from "@/api/paging";
import type { Change, QueryOf } from "@/api/types";
import { integer, oneOf } from "@/app/searchParams";
import { ClockTime } from "@/components/Figures";
import { PagedTable } from "@/components/PagedTable";
import { Panel } from "@/components/Panel";
import { Empty } from "@/components/States";
import { Tag } from "@/components/Tag";
import { stepRange } from "@/format/days";
import { CommitLink } from "./CommitLink";
import { onTab } from "./search";

export function useChanges(id: number, filters: QueryOf<"/tables/{id}/changes">) {
  return usePagedList(
    ["table", id, "changes", filters],
    (page) =>
      unwrap(
        api.GET("/tables/{id}/changes", {
          params: { path: { id }, query: { ...filters, ...page } },
        }),
      ),
    { limit: 25 },
  );
}

/** What else happened on the day whose commits are listed; nothing when nothing did. */
export function DayChanges({ tableId, day }: { tableId: number; day: string }) {
  const { t } = useTranslation();
  const list = useChanges(tableId, stepRange(day, "day"));
  if (!list.query.error && !list.query.data?.total) return null;
  return (
    <Panel flush title={t("change.thatDay")}>
      <ChangeTable label={t("change.thatDay")} list={list} />
    </Panel>
  );
}

export function ChangeTable({ label, list }: { label: string; list: PagedList<Change> }) {
  const { t } = useTranslation();
  return (
    <PagedTable
      label={label}
      list={list}
      rowKey={(change) => list.query.data?.items.indexOf(change) ?? 0}
      empty={<Empty icon={History} title={t("change.none")} advice={t("change.noneAdvice")} />}
      columns={[
        {
          header: t("column.when"),
          cell: (change) => (
            <>
              <ClockTime value={change.at} />{" "}
              {change.estimated && (
                <Tag why={t("change.estimatedWhy")}>{t("change.estimated")}</Tag>
              )}
            </>
          ),
        },
        { header: t("column.what"), cell: (change) => t(`change.kind.${change.kind}`) },
        {
          header: t("column.change"),
          grow: true,
          cell: (change) => <Description change={change} />,
        },
      ]}
    />
  );
}

function Description({ change }: { change: Change }) {
  const { t } = useTranslation();
  const { kind, key, before, after } = change;
  if (kind === "expiry") return t("change.expired", { count: Number(before ?? after) });
  return (
    <div className="wrap">
      {key && <code className="strong">{key} </code>}
      <Value kind={kind} value={before} />{" "}
      <ArrowRight
        size={12}
        className="dimmed"
        aria-label={t("change.became")}
        role="img"
        style={{ verticalAlign: -2 }}
      />{" "}
      <Value kind={kind} value={after} />
    </div>
  );
}

function Value({ kind, value }: { kind: Change["kind"]; value: string | null }) {
  const { t } = useTranslation();
  if (value === null) return <span className="dimmed">{t("change.unset")}</span>;
  if (kind === "tag" || kind === "branch" || kind === "rollback") return <CommitLink id={value} />;
  if (kind === "spec") return t("schema.spec", { id: value });
  if (kind === "schema") {
    return (
      <Link
        from="/tables/$tableId"
        search={onTab("schema", { schema: integer(value) })}
        resetScroll={false}
        className="link"
      >
        {t("schema.version", { id: value })}
      </Link>
    );
  }
  const state = kind === "state" && oneOf(value, ["active", "pending", "dropped", "untracked"]);
  return state ? t(`table.state.${state}`) : <code>{value}</code>;
}
