import { Group } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { GitBranch, Tag as TagIcon } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { usePagedList } from "@/api/paging";
import type { TableDetail } from "@/api/types";
import { Bytes, Money, None, RelativeTime } from "@/components/Figures";
import { PagedTable } from "@/components/PagedTable";
import { Panel } from "@/components/Panel";
import { Empty } from "@/components/States";
import { Tag } from "@/components/Tag";
import { useFormat } from "@/format/format";
import { useKeepLabel } from "./Scenarios";
import type { RefHolding } from "./savings";
import type { KeepSearch } from "./search";

const dayMs = 86_400_000;

export function RefHoldings({ table: { id }, keep }: KeepSearch & { table: TableDetail }) {
  const { t } = useTranslation();
  const format = useFormat();
  const labelOf = useKeepLabel();
  const list = usePagedList(
    ["table", id, "refs", keep],
    (page) =>
      unwrap(
        api.GET("/tables/{id}/refs", { params: { path: { id }, query: { days: keep, ...page } } }),
      ),
    { limit: 20 },
  );
  const ageOf = (ms: number) => (ms % dayMs === 0 ? labelOf(ms / dayMs) : format.duration(ms));
  const settingsOf = (ref: RefHolding) =>
    [
      ref.max_snapshot_age_ms && t("retention.keepsAge", { age: ageOf(ref.max_snapshot_age_ms) }),
      ref.min_snapshots_to_keep && t("retention.keepsLast", { last: ref.min_snapshots_to_keep }),
      ref.max_ref_age_ms && t("retention.lasts", { age: ageOf(ref.max_ref_age_ms) }),
    ]
      .filter(Boolean)
      .join(" · ");

  return (
    <Panel
      flush
      title={t("retention.refs")}
      note={t("retention.refsAbout", { keep: labelOf(keep) })}
    >
      <PagedTable
        label={t("retention.refs")}
        list={list}
        rowKey={(ref) => ref.name}
        rowsOpen
        isMuted={(ref) => ref.removed}
        columns={[
          {
            header: t("column.name"),
            grow: true,
            cell: (ref) => {
              const Icon = ref.type === "tag" ? TagIcon : GitBranch;
              return (
                <Group gap={6} wrap="nowrap">
                  <Icon
                    size={13}
                    role="img"
                    aria-label={t(`retention.${ref.type}`)}
                    style={{ flex: "none" }}
                  />
                  <Link
                    to="."
                    search={(current) => ({ ...current, commit: ref.snapshot_id })}
                    resetScroll={false}
                    className="strong"
                    style={{ overflow: "hidden", textOverflow: "ellipsis" }}
                  >
                    {ref.name}
                  </Link>
                  {ref.removed && (
                    <Tag tone="warning" why={t("retention.removedWhy")}>
                      {t("retention.removed")}
                    </Tag>
                  )}
                </Group>
              );
            },
          },
          {
            header: t("retention.refSettings"),
            priority: "low",
            cell: (ref) => settingsOf(ref) || <None />,
          },
          {
            header: t("column.committed"),
            numeric: true,
            priority: "low",
            cell: (ref) => <RelativeTime value={ref.committed_at} />,
          },
          {
            header: t("column.snapshots"),
            numeric: true,
            priority: "low",
            cell: (ref) => format.count(ref.snapshots),
          },
          {
            header: t("retention.withMain"),
            numeric: true,
            priority: "medium",
            cell: (ref) => (ref.name === "main" ? <None /> : <Bytes value={ref.with_main_bytes} />),
          },
          {
            header: t("retention.withOthers"),
            hint: t("retention.withOthersHint"),
            numeric: true,
            priority: "medium",
            cell: (ref) => <Bytes value={ref.with_others_bytes} />,
          },
          {
            header: t("retention.alone"),
            hint: t("retention.aloneHint"),
            numeric: true,
            cell: (ref) => <Bytes value={ref.alone_bytes} />,
          },
          {
            header: t("column.perMonth"),
            numeric: true,
            cell: (ref) => <Money value={ref.alone_run_rate} />,
          },
        ]}
        empty={<Empty icon={GitBranch} title={t("retention.noRefs")} />}
      />
    </Panel>
  );
}
