import { Group, SegmentedControl, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { Table2 } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useSettings } from "@/api/settings";
import { useSearchUpdate } from "@/app/useSearchUpdate";
import { ButtonLink } from "@/components/ButtonLink";
import { Money, MoneyChange } from "@/components/Figures";
import { FilterChip } from "@/components/Filters";
import { Notice } from "@/components/Notice";
import { Page } from "@/components/Page";
import { PeriodPicker } from "@/components/PeriodPicker";
import { QualityTag } from "@/components/QualityTags";
import { Loaded } from "@/components/States";
import { Stat, Stats } from "@/components/Stats";
import { CostFilterBar } from "@/features/cost/CostFilterBar";
import { CommitDrawer } from "@/features/table/CommitDrawer";
import { tableQuery } from "@/features/table/queries";
import { useFormat } from "@/format/format";
import { moneyRatio } from "@/format/numbers";
import { comparedPeriod, resolvePeriod } from "@/format/period";
import { Causes } from "./Causes";
import { Removals } from "./Commits";
import { type ChangeRequest, type CostChange, useChange } from "./queries";
import { type ChangesSearch, filtersOf } from "./search";
import { Waterfall } from "./Waterfall";

const route = getRouteApi("/shell/cost/changes");

export function ChangesPage() {
  const { t } = useTranslation();
  const { today } = useSettings();
  const search = route.useSearch();
  const update = useSearchUpdate<ChangesSearch>();
  const { table, part, period, from, to, base_from, base_to } = search;
  const filters = filtersOf(search);
  const range = resolvePeriod(search, "30d", today);
  const base =
    base_from && base_to ? { from: base_from, to: base_to } : comparedPeriod(search, range, today);
  const request = { ...range, base_from: base.from, base_to: base.to, ...filters, part };
  const by = table === undefined ? (search.causes ?? "table") : "writer";
  const change = useChange({ ...request, by });

  return (
    <Page
      title={t("changes.title")}
      trail={
        <Link to="/cost" search={{ ...filters, period, from, to }}>
          {t("nav.cost")}
        </Link>
      }
      actions={
        <>
          {table !== undefined && (
            <ButtonLink
              variant="default"
              leftSection={<Table2 size={13} />}
              to="/tables/$tableId"
              params={{ tableId: table }}
            >
              {t("cost.openTable")}
            </ButtonLink>
          )}
          <PeriodPicker
            value={search}
            fallback="30d"
            onChange={(chosen) => update({ ...chosen, base_from: undefined, base_to: undefined })}
          />
          <Group gap={8} role="group" aria-label={t("changes.base")}>
            <Text c="dimmed">{t("changes.against")}</Text>
            <PeriodPicker
              value={base}
              fallback="30d"
              onChange={(chosen) => {
                const dates = resolvePeriod(chosen, "30d", today);
                update({ base_from: dates.from, base_to: dates.to });
              }}
            />
          </Group>
        </>
      }
    >
      <Group gap={8}>
        {part && (
          <FilterChip
            label={t("changes.reason")}
            value={t(`changes.part.${part}`)}
            onRemove={() => update({ part: undefined })}
          />
        )}
        <CostFilterBar filters={filters} onChange={update} />
      </Group>
      <Loaded query={change} height={480}>
        {(loaded) => (
          <>
            <Headline change={loaded} />
            <Waterfall change={loaded} search={search} busy={change.isPlaceholderData} />
            {table === undefined ? (
              <Causes
                key={by}
                by={by}
                request={request}
                search={search}
                actions={
                  <SegmentedControl
                    aria-label={t("cost.groupBy")}
                    value={by}
                    onChange={(causes) => update({ causes })}
                    data={(["table", "writer"] as const).map((value) => ({
                      value,
                      label: t(`dimension.${value}`),
                    }))}
                  />
                }
              />
            ) : (
              <InTable id={table} change={loaded} request={request} search={search} />
            )}
            <Text size="xs" c="dimmed" maw={900}>
              {t("changes.method")}
            </Text>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Headline({ change }: { change: CostChange }) {
  const { t } = useTranslation();
  const format = useFormat();
  const ratio = moneyRatio(change.change, change.base.total);
  const total = (name: "base" | "period", label: string) => (
    <Stat label={label} detail={format.range(change[name])}>
      <Group gap="0 6px">
        <Money value={change[name].total} />
        {(["reconstructed", "estimated", "incomplete"] as const)
          .filter((quality) => change[name][quality])
          .map((quality) => (
            <QualityTag key={quality} quality={quality} />
          ))}
      </Group>
    </Stat>
  );
  return (
    <>
      {(change.base.cut_short || change.period.cut_short) && (
        <Notice tone="warning" title={t("changes.cutShortTitle")}>
          {t("changes.cutShortWhy")}
        </Notice>
      )}
      <Stats>
        {total("base", t("changes.base"))}
        {total("period", t("period.label"))}
        <Stat
          label={t("column.change")}
          detail={
            ratio === undefined
              ? t("cost.nothingBefore")
              : `${ratio < 0 ? "−" : "+"}${format.percent(Math.abs(ratio))}`
          }
        >
          <MoneyChange value={change.change} />
        </Stat>
      </Stats>
    </>
  );
}

interface InTableProps {
  id: number;
  change: CostChange;
  request: ChangeRequest;
  search: ChangesSearch;
}

function InTable({ id, change, request, search }: InTableProps) {
  const update = useSearchUpdate<ChangesSearch>();
  const { data: table } = useQuery(tableQuery(id));
  return (
    <>
      {search.writer === undefined && <Causes by="writer" request={request} search={search} />}
      <Causes by="run" request={request} search={search} />
      <Removals commits={change.removals} />
      {table && (
        <CommitDrawer
          table={table}
          id={search.commit}
          onClose={() => update({ commit: undefined })}
        />
      )}
    </>
  );
}
