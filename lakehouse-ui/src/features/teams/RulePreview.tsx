import { Box, Stack, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import type { QueryOf } from "@/api/types";
import { DataTable } from "@/components/DataTable";
import { Money } from "@/components/Figures";
import { Notice } from "@/components/Notice";
import { Loaded } from "@/components/States";
import { useFormat } from "@/format/format";
import { Days, useOwnerName } from "./names";
import type { Subject } from "./queries";

const listed = 100;

type Trial = QueryOf<"/owner-rules/preview"> & { subject: Subject };

/** What would change hands if a rule were saved, or deleted. */
export function RulePreview({ trial }: { trial: Trial }) {
  const { t } = useTranslation();
  const format = useFormat();
  const nameOf = useOwnerName();
  const { subject } = trial;
  const query = useQuery({
    queryKey: ["rule-preview", trial],
    queryFn: () =>
      unwrap(api.GET("/owner-rules/preview", { params: { query: { ...trial, limit: listed } } })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <Loaded query={query} height={80}>
      {({ total, items, moves, matched, kept, unknown_values }) => (
        <Stack gap={8} aria-busy={query.isPlaceholderData}>
          <Notice
            tone={total > 0 ? "accent" : "neutral"}
            title={
              total > 0 ? t(`rule.moves.${subject}`, { count: total }) : t("rule.movesNothing")
            }
          >
            {moves.map((move) => (
              <div key={`${move.before.id} ${move.after.id}`}>
                {t("rule.move", {
                  total: move.count,
                  before: nameOf(move.before),
                  after: nameOf(move.after),
                  cost: format.money(move.run_rate),
                })}
              </div>
            ))}
            {!trial.delete && (
              <div className="dimmed">
                {t("rule.matched", { matched })} {kept > 0 && t("rule.kept", { kept })}
              </div>
            )}
          </Notice>
          {unknown_values.length > 0 && (
            <Notice tone="warning" title={t("rule.unknown", { values: unknown_values.join(", ") })}>
              {t("rule.unknownAdvice")}
            </Notice>
          )}
          {total > 0 && (
            <Box mah={220} bd="1px solid var(--border)" bdrs="sm" style={{ overflowY: "auto" }}>
              <DataTable
                label={t("rule.preview")}
                rows={items}
                rowKey={({ id }) => id}
                busy={query.isPlaceholderData}
                columns={[
                  {
                    header: t(`column.${subject}`),
                    grow: true,
                    cell: ({ namespace, name }) => [...namespace, name].join("."),
                  },
                  { header: t("owner.before"), cell: ({ before }) => nameOf(before) },
                  { header: t("rule.after"), cell: ({ after }) => nameOf(after) },
                  {
                    header: t("owner.when"),
                    priority: "medium",
                    cell: ({ from, to }) => <Days from={from} to={to} />,
                  },
                  {
                    header: t("column.perMonth"),
                    numeric: true,
                    priority: "medium",
                    cell: ({ run_rate }) => <Money value={run_rate} />,
                  },
                ]}
              />
            </Box>
          )}
          {total > items.length && (
            <Text size="xs" c="dimmed">
              {t("list.range", { first: 1, last: items.length, total })}
            </Text>
          )}
        </Stack>
      )}
    </Loaded>
  );
}
