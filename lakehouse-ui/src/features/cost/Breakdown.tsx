import { Group } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import type { CostAnswer } from "@/api/costs";
import { useSettings } from "@/api/settings";
import type { CostGroup } from "@/api/types";
import { ShareBar, Swatch } from "@/components/ClassBar";
import { groupColor, groupKey, groupLabel } from "@/components/chart/series";
import { type Column, DataTable } from "@/components/DataTable";
import { Bytes, Money, MoneyChange, None } from "@/components/Figures";
import { Panel } from "@/components/Panel";
import { QualityTags } from "@/components/QualityTags";
import { Loaded } from "@/components/States";
import { Tag } from "@/components/Tag";
import { useFormat } from "@/format/format";
import { moneyRatio, subtractMoney } from "@/format/numbers";
import { bytesAtEnd, type ComparedGroup, compareGroups } from "./comparison";
import { drillDown } from "./drillDown";
import type { CostSearch } from "./search";

interface BreakdownProps {
  query: UseQueryResult<CostAnswer>;
  before?: CostAnswer;
  search: CostSearch;
}

export function Breakdown({ query, before, search }: BreakdownProps) {
  const { t } = useTranslation();
  if (query.data?.groups.length === 0 && !before?.groups.length) return null;
  return (
    <Panel flush title={t("cost.breakdown")} note={t("cost.breakdownNote")}>
      <Loaded query={query}>
        {(now) => <Rows now={now} before={before} search={search} busy={query.isPlaceholderData} />}
      </Loaded>
    </Panel>
  );
}

function Rows({
  now,
  before,
  search,
  busy,
}: Omit<BreakdownProps, "query"> & { now: CostAnswer; busy: boolean }) {
  const { t } = useTranslation();
  const format = useFormat();
  const { today } = useSettings();
  const by = now.request.group_by;
  const rows = compareGroups(now.groups, before?.groups);
  const colorOf = (group: CostGroup) => groupColor(group, by, now.groups.indexOf(group));

  const columns: Column<ComparedGroup>[] = [
    {
      header: t(`dimension.${by}`),
      grow: true,
      cell: ({ group }) => {
        const label = groupLabel(group, by, t);
        const target = drillDown(group, by, search);
        return (
          <Group gap={8} wrap="nowrap">
            <Swatch color={colorOf(group)} />
            <span style={{ overflow: "hidden", textOverflow: "ellipsis" }} title={label}>
              {target ? (
                <Link {...target} className="strong">
                  {label}
                </Link>
              ) : (
                label
              )}
            </span>
            {group.state && (
              <Tag why={t(`table.stateWhy.${group.state}`)}>{t(`table.state.${group.state}`)}</Tag>
            )}
            {/* The total says which periods are reconstructed; on every row it would be noise. */}
            <QualityTags points={group.points} except="reconstructed" />
          </Group>
        );
      },
    },
    { header: t("nav.cost"), numeric: true, cell: (row) => <Money value={row.now} /> },
    {
      header: t("cost.share"),
      numeric: true,
      priority: "medium",
      cell: (row) => {
        const share = moneyRatio(row.now, now.total) ?? 0;
        return (
          <Group gap={8} wrap="nowrap" justify="space-between" w={128} ml="auto">
            <ShareBar ratio={share} color={colorOf(row.group)} />
            {format.percent(share)}
          </Group>
        );
      },
    },
    {
      header: t("cost.before"),
      numeric: true,
      priority: "medium",
      cell: (row) => (row.before ? <Money value={row.before} /> : <None />),
    },
    {
      header: t("column.change"),
      numeric: true,
      cell: (row) =>
        row.before ? <MoneyChange value={subtractMoney(row.now, row.before)} /> : <None />,
    },
    {
      header: t("figure.stored"),
      numeric: true,
      priority: "medium",
      cell: ({ group }) => <Bytes value={bytesAtEnd(group, now.request, today)} />,
    },
  ];
  return (
    <DataTable
      label={t("cost.breakdown")}
      rows={rows}
      columns={columns}
      rowKey={({ group }) => groupKey(group)}
      rowsOpen
      busy={busy}
    />
  );
}
