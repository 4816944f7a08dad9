import { Stack } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import type { TableDetail } from "@/api/types";
import { ButtonLink } from "@/components/ButtonLink";
import { CodeBlock } from "@/components/CodeBlock";
import { ClockTime, None } from "@/components/Figures";
import { Notice } from "@/components/Notice";
import { Panel } from "@/components/Panel";
import { Loaded } from "@/components/States";
import { tableRoute } from "@/features/table/route";
import { RefHoldings } from "./RefHoldings";
import { KeepInput, Scenarios, SharedNotice } from "./Scenarios";
import { expireStatement, isChosen } from "./savings";
import { daysWith } from "./search";

export function RetentionTab({ table }: { table: TableDetail }) {
  const { t } = useTranslation();
  const { keep } = tableRoute.useSearch();
  const params = { path: { id: table.id }, query: { days: daysWith(keep) } };
  const query = useQuery({
    queryKey: ["table", table.id, "retention", params.query],
    queryFn: () => unwrap(api.GET("/tables/{id}/retention", { params })),
    placeholderData: keepPreviousData,
  });

  return (
    <Loaded query={query} height={320}>
      {({ blocked, problem, incomplete, scenarios }) => {
        const chosen = scenarios.find(isChosen(keep));
        return (
          <Stack gap={12}>
            {blocked && (
              <Notice tone="neutral" title={t(`retention.blocked.${blocked}`)}>
                {t(`retention.blockedWhy.${blocked}`)} {problem}
              </Notice>
            )}
            {incomplete && !blocked && (
              <Notice tone="warning" title={t("retention.incomplete")}>
                {t("retention.incompleteWhy")}
              </Notice>
            )}
            <SharedNotice saving={chosen} />
            {!blocked && (
              <Panel
                flush
                title={t("retention.scenarios")}
                note={t("retention.about")}
                actions={
                  <>
                    <KeepInput keep={keep} />
                    <ButtonLink
                      variant="default"
                      to="/retention"
                      search={{ catalog: table.catalog, namespace: table.namespace, keep }}
                    >
                      {t("retention.wholeNamespace")}
                    </ButtonLink>
                  </>
                }
              >
                <Scenarios
                  rows={scenarios}
                  keep={keep}
                  busy={query.isPlaceholderData}
                  more={[
                    {
                      header: t("retention.oldestKept"),
                      hint: t("retention.oldestKeptHint"),
                      numeric: true,
                      priority: "low",
                      cell: ({ oldest_kept_at }) =>
                        oldest_kept_at ? <ClockTime value={oldest_kept_at} /> : <None />,
                    },
                  ]}
                />
              </Panel>
            )}
            {table.state === "active" && <RefHoldings table={table} keep={keep} />}
            {chosen && chosen.expired_snapshots > 0 && chosen.shared_bytes === 0 && (
              <CodeBlock
                title={t("retention.statement", { count: chosen.expired_snapshots })}
                text={expireStatement(table, keep === undefined ? undefined : chosen.older_than)}
                marks={[]}
              />
            )}
          </Stack>
        );
      }}
    </Loaded>
  );
}
