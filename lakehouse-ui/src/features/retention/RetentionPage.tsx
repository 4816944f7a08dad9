import { Button, Group, Progress } from "@mantine/core";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { History } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { DataTable } from "@/components/DataTable";
import { Bytes, Money, None } from "@/components/Figures";
import { TableLink } from "@/components/Links";
import { Page } from "@/components/Page";
import { Panel } from "@/components/Panel";
import { Empty, Failure, Loading } from "@/components/States";
import { Tag } from "@/components/Tag";
import { useFormat } from "@/format/format";
import { KeepInput, Scenarios, SharedNotice, useKeepLabel } from "./Scenarios";
import { isChosen, type Retention, sumSavings } from "./savings";
import { daysWith, type KeepSearch } from "./search";

const route = getRouteApi("/shell/retention");
const tablesInRequest = 200;
const tablesShown = 50;

export function RetentionPage() {
  const { t } = useTranslation();
  const { catalog, namespace, keep } = route.useSearch();
  const filter = { catalog, namespace, days: daysWith(keep), limit: tablesInRequest };
  const query = useInfiniteQuery({
    queryKey: ["retention", filter],
    queryFn: ({ pageParam: cursor }) =>
      unwrap(api.GET("/retention", { params: { query: { ...filter, cursor } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    placeholderData: keepPreviousData,
    // A large lake takes too long to work out again after each sweep, so that waits for the next visit.
    staleTime: "static",
    gcTime: 0,
  });
  const { data, error, hasNextPage, isFetching, fetchNextPage } = query;
  useEffect(() => {
    if (hasNextPage && !isFetching && !error) void fetchNextPage();
  }, [data, hasNextPage, isFetching, error, fetchNextPage]);

  const pages = data?.pages;
  const savings = pages && sumSavings(pages.map((page) => page.savings));
  const items = useMemo(() => pages?.flatMap((page) => page.items) ?? [], [pages]);
  const done = pages?.reduce((sum, page) => sum + page.examined, 0) ?? 0;
  const total = pages?.at(-1)?.total ?? 0;
  const place = [...(catalog ? [catalog] : []), ...(namespace ?? [])];

  return (
    <Page
      title={t("retention.title")}
      trail={
        <>
          <Link to="/tables">{t("nav.tables")}</Link>
          {place.length > 0 && (
            <Link to="/tables" search={{ catalog, namespace }}>
              {place.join(".")}
            </Link>
          )}
        </>
      }
      actions={<KeepInput keep={keep} />}
    >
      {error && <Failure error={error} onRetry={() => query.refetch()} />}
      {!savings && !error && <Loading height={480} />}
      {savings && (
        <>
          <SharedNotice saving={savings.find(isChosen(keep))} />
          <Panel
            flush
            title={t("retention.scenarios")}
            note={
              hasNextPage
                ? t("retention.working", { done, total })
                : `${t("unit.tables", { count: done })} · ${t("retention.about")}`
            }
            actions={
              hasNextPage && (
                <Progress w={160} value={(100 * done) / total} aria-label={t("job.progress")} />
              )
            }
          >
            <Scenarios rows={savings} keep={keep} busy={hasNextPage || query.isPlaceholderData} />
          </Panel>
          <TablesThatSave items={items} keep={keep} />
        </>
      )}
    </Page>
  );
}

function TablesThatSave({ items, keep }: KeepSearch & { items: Retention[] }) {
  const { t } = useTranslation();
  const format = useFormat();
  const labelOf = useKeepLabel();
  const [shown, setShown] = useState(tablesShown);
  const rows = useMemo(
    () =>
      items
        .map((item) => ({ ...item, saving: item.scenarios.find(isChosen(keep)) }))
        .filter(({ saving, blocked }) => blocked || saving?.expired_snapshots)
        .sort((a, b) => (b.saving?.bytes ?? 0) - (a.saving?.bytes ?? 0)),
    [items, keep],
  );
  return (
    <Panel flush title={t("retention.byTable")} note={labelOf(keep)}>
      {rows.length === 0 ? (
        <Empty
          icon={History}
          title={t("retention.nothing")}
          advice={t("retention.nothingAdvice")}
        />
      ) : (
        <DataTable
          label={t("retention.byTable")}
          rows={rows.slice(0, shown)}
          rowKey={({ table }) => table.id}
          rowsOpen
          columns={[
            {
              header: t("column.table"),
              grow: true,
              cell: ({ table, blocked, incomplete, saving }) => (
                <Group gap={6} wrap="nowrap">
                  <span style={{ overflow: "hidden", textOverflow: "ellipsis" }}>
                    <TableLink table={table} search={{ tab: "retention", keep }} />
                  </span>
                  {blocked && <Tag>{t(`retention.blocked.${blocked}`)}</Tag>}
                  {incomplete && <Tag tone="warning">{t("retention.incomplete")}</Tag>}
                  {Boolean(saving?.shared_bytes) && (
                    <Tag tone="warning" why={t("retention.sharedWhy")}>
                      {t("retention.sharedTag")}
                    </Tag>
                  )}
                </Group>
              ),
            },
            {
              header: t("retention.expired"),
              numeric: true,
              priority: "medium",
              cell: ({ saving }) => (saving ? format.count(saving.expired_snapshots) : <None />),
            },
            {
              header: t("retention.frees"),
              numeric: true,
              cell: ({ saving }) => (saving ? <Bytes value={saving.bytes} /> : <None />),
            },
            {
              header: t("retention.saves"),
              numeric: true,
              cell: ({ saving }) => (saving ? <Money value={saving.run_rate} /> : <None />),
            },
          ]}
        />
      )}
      {rows.length > shown && (
        <Button variant="subtle" m={8} onClick={() => setShown(shown + tablesShown)}>
          {t("list.more", { count: Math.min(tablesShown, rows.length - shown) })}
        </Button>
      )}
    </Panel>
  );
}
