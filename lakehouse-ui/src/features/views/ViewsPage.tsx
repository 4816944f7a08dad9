import { Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { ScrollText } from "lucide-react";
import { useTranslation } from "react-i18next";
import { catalogsQuery } from "@/api/catalogs";
import { api, unwrap } from "@/api/client";
import { usePagedList } from "@/api/paging";
import type { View } from "@/api/types";
import { useSearchUpdate } from "@/app/useSearchUpdate";
import { ButtonLink } from "@/components/ButtonLink";
import type { Column } from "@/components/DataTable";
import { None, RelativeTime } from "@/components/Figures";
import { ChoiceFilter, FilterChip, TextFilter } from "@/components/Filters";
import { Page } from "@/components/Page";
import { PagedTable } from "@/components/PagedTable";
import { Panel, Toolbar } from "@/components/Panel";
import { Empty } from "@/components/States";
import { StaleNotices } from "@/features/catalogs/StaleNotice";
import { useFormat } from "@/format/format";
import { namespacePath, tablePath } from "@/format/names";
import { type ViewsSearch, viewStates } from "./search";
import { useFormatName, ViewTags } from "./ViewTags";

const route = getRouteApi("/shell/views");

export function ViewsPage() {
  const { t } = useTranslation();
  const { catalog, namespace, q, state } = route.useSearch();
  const update = useSearchUpdate<ViewsSearch>();
  const filters = { catalog, namespace, q, state };
  const list = usePagedList(["views", filters], (page) =>
    unwrap(api.GET("/views", { params: { query: { ...filters, ...page } } })),
  );
  const { data: catalogs = [] } = useQuery(catalogsQuery);
  const names = new Set([...catalogs.map(({ name }) => name), ...(catalog ? [catalog] : [])]);
  const columns = useColumns();

  return (
    <Page title={t("nav.views")}>
      <StaleNotices only={catalog} />
      <Panel flush>
        <Toolbar>
          <TextFilter label={t("tables.filter")} value={q} onChange={(q) => update({ q }, true)} />
          <ChoiceFilter
            label={t("dimension.catalog")}
            any={t("tables.allCatalogs")}
            options={[...names].map((name) => ({ value: name, label: name }))}
            value={catalog}
            onChange={(catalog) => update({ catalog, namespace: undefined })}
          />
          <ChoiceFilter
            label={t("column.state")}
            any={t("views.states.active")}
            options={viewStates.map((value) => ({ value, label: t(`views.states.${value}`) }))}
            value={state}
            onChange={(state) => update({ state })}
          />
          {namespace && (
            <FilterChip
              label={t("dimension.namespace")}
              value={namespace.join(".")}
              onRemove={() => update({ namespace: undefined })}
            />
          )}
          {list.query.data && (
            <Text size="xs" c="dimmed" ml="auto">
              {t("views.count", { count: list.query.data.total })}
            </Text>
          )}
        </Toolbar>
        <PagedTable
          label={t("nav.views")}
          list={list}
          columns={columns}
          rowKey={(view) => view.id}
          rowsOpen
          isMuted={(view) => view.state !== "active" || view.problem !== ""}
          empty={
            catalog || namespace || q || state ? (
              <Empty
                icon={ScrollText}
                title={t("list.noMatch")}
                advice={t("list.noMatchAdvice")}
                action={
                  <ButtonLink variant="default" to="/views">
                    {t("filter.clear")}
                  </ButtonLink>
                }
              />
            ) : (
              <Empty icon={ScrollText} title={t("views.none")} advice={t("views.noneAdvice")} />
            )
          }
        />
      </Panel>
    </Page>
  );
}

function useColumns(): Column<View>[] {
  const { t } = useTranslation();
  const format = useFormat();
  const formatName = useFormatName();
  return [
    {
      header: t("views.view"),
      grow: true,
      cell: (view) => (
        <Group gap={6} wrap="nowrap">
          <Text span inherit truncate>
            <Link
              to="/views/$viewId"
              params={{ viewId: view.id }}
              className="strong"
              title={tablePath(view)}
            >
              {view.name}
            </Link>{" "}
            <Text span size="xs" c="dimmed" ml={3}>
              {namespacePath(view)}
            </Text>
          </Text>
          <ViewTags view={view} />
        </Group>
      ),
    },
    { header: t("column.format"), priority: "medium", cell: formatName },
    {
      header: t("views.dialect"),
      priority: "medium",
      cell: ({ dialects }) => dialects.join(", ") || <None />,
    },
    { header: t("views.versions"), numeric: true, cell: (view) => format.count(view.versions) },
    {
      header: t("views.changed"),
      numeric: true,
      cell: (view) => <RelativeTime value={view.changed_at} />,
    },
  ];
}
