import { useTranslation } from "react-i18next";
import type { TableDetail } from "@/api/types";
import { Bytes, Money, RelativeTime } from "@/components/Figures";
import { WriterLink } from "@/components/Links";
import { Stat, Stats } from "@/components/Stats";
import { useFormat } from "@/format/format";

export function TableFigures({ table }: { table: TableDetail }) {
  const { t } = useTranslation();
  const format = useFormat();
  if (table.state === "pending") return null;
  const live = format.bytes(table.bytes.live);
  return (
    <Stats stale={Boolean(table.problem) || table.state !== "active"}>
      <Stat
        label={t("figure.runRate")}
        hint={t("figure.runRateHint")}
        detail={t("figure.perMonth")}
      >
        <Money value={table.run_rate} />
      </Stat>
      <Stat
        label={t("figure.stored")}
        hint={t("figure.storedHint")}
        detail={
          table.shared_bytes > 0
            ? t("table.shared", { size: format.bytes(table.shared_bytes) })
            : t("table.liveBytes", { size: live })
        }
      >
        {table.incomplete && "≥ "}
        <Bytes value={table.charged_bytes} />
      </Stat>
      <Stat
        label={t("column.dataFiles")}
        detail={t("table.deleteFiles", { count: table.delete_files })}
      >
        {format.count(table.data_files)}
      </Stat>
      <Stat
        label={t("column.records")}
        hint={t("figure.recordsHint")}
        detail={t("figure.beforeDeletes")}
      >
        {format.count(table.records)}
      </Stat>
      <Stat label={t("column.snapshots")} detail={t("table.commitsKept", { count: table.commits })}>
        {format.count(table.snapshots)}
      </Stat>
      <Stat
        label={t("column.lastCommit")}
        detail={table.last_writer && <WriterLink writer={table.last_writer} />}
      >
        <RelativeTime value={table.last_commit_at} />
      </Stat>
    </Stats>
  );
}
