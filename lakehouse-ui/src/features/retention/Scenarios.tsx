import { NumberInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { useSearchUpdate } from "@/app/useSearchUpdate";
import { classColors } from "@/components/byteClasses";
import { ShareBar } from "@/components/ClassBar";
import { type Column, DataTable } from "@/components/DataTable";
import { Bytes, Money } from "@/components/Figures";
import { Notice } from "@/components/Notice";
import { useFormat } from "@/format/format";
import { isChosen, type Saving } from "./savings";
import { type KeepSearch, mostDays } from "./search";

export function useKeepLabel() {
  const { t } = useTranslation();
  return (days: number | null | undefined) =>
    typeof days === "number" ? t("retention.days", { count: days }) : t("retention.own");
}

/** Any number of days. It reports once typing pauses, and follows the URL. */
export function KeepInput({ keep }: KeepSearch) {
  const { t } = useTranslation();
  const update = useSearchUpdate<KeepSearch>();
  const [draft, setDraft] = useState<number | string>();
  const report = useDebouncedCallback((days: number | string) => {
    update({ keep: days === "" ? undefined : Number(days) }, true);
  }, 350);
  return (
    <NumberInput
      size="xs"
      label={t("retention.otherDays")}
      styles={{
        root: { display: "flex", alignItems: "center", gap: 8 },
        label: { margin: 0 },
        wrapper: { width: 64, margin: 0 },
      }}
      max={mostDays}
      clampBehavior="strict"
      allowNegative={false}
      allowDecimal={false}
      hideControls
      value={draft ?? keep ?? ""}
      onChange={(days) => {
        if (days === (keep ?? "") && draft === undefined) return;
        setDraft(days);
        report(days);
      }}
      onBlur={() => {
        report.flush();
        setDraft(undefined);
      }}
    />
  );
}

interface ScenariosProps<Row> extends KeepSearch {
  rows: Row[];
  more?: Column<Row>[];
  busy: boolean;
}

export function Scenarios<Row extends Saving>({ rows, keep, more, busy }: ScenariosProps<Row>) {
  const { t } = useTranslation();
  const format = useFormat();
  const labelOf = useKeepLabel();
  const most = Math.max(1, ...rows.map(({ bytes }) => bytes));
  return (
    <DataTable
      label={t("retention.scenarios")}
      rows={rows}
      rowKey={({ days }) => days ?? "own"}
      rowsOpen
      busy={busy}
      isSelected={isChosen(keep)}
      columns={[
        {
          header: t("retention.keep"),
          grow: true,
          cell: ({ days }) => (
            <Link
              to="."
              search={(current) => ({ ...current, keep: days ?? undefined })}
              resetScroll={false}
              className="strong"
            >
              {labelOf(days)}
            </Link>
          ),
        },
        ...(more ?? []),
        {
          header: t("retention.expired"),
          numeric: true,
          priority: "medium",
          cell: (row) => format.count(row.expired_snapshots),
        },
        {
          header: t("column.files"),
          numeric: true,
          priority: "low",
          cell: (row) => format.count(row.files),
        },
        { header: t("retention.frees"), numeric: true, cell: (row) => <Bytes value={row.bytes} /> },
        {
          header: t("piles.share"),
          hideHeader: true,
          priority: "medium",
          cell: (row) => <ShareBar ratio={row.bytes / most} color={classColors.history} />,
        },
        {
          header: t("retention.saves"),
          numeric: true,
          cell: (row) => <Money value={row.run_rate} />,
        },
      ]}
    />
  );
}

export function SharedNotice({ saving }: { saving: Saving | undefined }) {
  const { t } = useTranslation();
  const format = useFormat();
  if (!saving?.shared_bytes) return null;
  return (
    <Notice
      tone="warning"
      title={t("retention.shared", { size: format.bytes(saving.shared_bytes) })}
    >
      {t("retention.sharedWhy")}
    </Notice>
  );
}
