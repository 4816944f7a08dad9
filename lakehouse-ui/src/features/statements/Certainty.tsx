import { Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { usePagedList } from "@/api/paging";
import { useSearchUpdate } from "@/app/useSearchUpdate";
import { Money } from "@/components/Figures";
import { PagedTable } from "@/components/PagedTable";
import { SidePanel } from "@/components/SidePanel";
import { Empty } from "@/components/States";
import { useFormat } from "@/format/format";
import type { Quality } from "./queries";
import classes from "./Statements.module.css";
import type { DoubtKind, StatementSearch } from "./search";
import { useWording } from "./wording";

/** Each kind of doubt as a share of the storage cost, which opens the tables behind it. */
export function Certainty({ quality }: { quality: Quality[] }) {
  const { t } = useTranslation();
  const format = useFormat();
  const words = useWording();
  return (
    <ul className={classes.certainty}>
      {quality.map(({ kind, share, amount, tables }) => (
        <li key={kind}>
          <Link
            to="."
            search={(current) => ({ ...current, doubt: kind })}
            resetScroll={false}
            title={t(`statements.doubtWhy.${kind}`)}
            data-tone={tables > 0 ? "warning" : "neutral"}
          >
            <span>{t(`statements.doubt.${kind}`)}</span>{" "}
            <strong className="figure">{format.percent(share)}</strong>{" "}
            <span>
              {tables > 0
                ? `${words.amount(amount)} · ${t("unit.tables", { count: tables })}`
                : t("statements.noTables")}
            </span>
          </Link>
        </li>
      ))}
    </ul>
  );
}

interface DoubtsProps {
  month: string;
  team?: number;
  kind?: DoubtKind;
}

export function DoubtsPanel({ kind, ...scope }: DoubtsProps) {
  const { t } = useTranslation();
  const update = useSearchUpdate<StatementSearch>();
  return (
    <SidePanel
      title={kind ? t(`statements.doubt.${kind}`) : ""}
      opened={kind !== undefined}
      onClose={() => update({ doubt: undefined })}
    >
      {kind && <DoubtfulTables kind={kind} {...scope} />}
    </SidePanel>
  );
}

function DoubtfulTables({ month, team, kind }: DoubtsProps & { kind: DoubtKind }) {
  const { t } = useTranslation();
  const words = useWording();
  const list = usePagedList(["statements", month, "doubts", kind, team], (page) =>
    unwrap(
      api.GET("/statements/{month}/doubts", {
        params: { path: { month }, query: { ...page, kind, team } },
      }),
    ),
  );
  return (
    <>
      <Text>
        {t(`statements.doubtWhy.${kind}`)}{" "}
        <span className="dimmed">{t(`statements.doubtCure.${kind}`)}</span>
      </Text>
      <PagedTable
        list={list}
        label={t(`statements.doubt.${kind}`)}
        rowKey={(row) => `${row.table_id} ${row.team_id}`}
        rowsOpen
        empty={<Empty title={t("statements.noTables")} />}
        columns={[
          {
            header: t("column.table"),
            grow: true,
            cell: (row) => (
              <>
                <Link to="/tables/$tableId" params={{ tableId: row.table_id }} title={row.table}>
                  {row.table}
                </Link>
                <div className="dimmed">{words.team(row.team_id, row.team)}</div>
              </>
            ),
          },
          { header: t("statements.days"), numeric: true, cell: (row) => row.days },
          {
            header: t("statements.costOfDays"),
            numeric: true,
            cell: (row) => <Money value={row.cost} />,
          },
        ]}
      />
    </>
  );
}
