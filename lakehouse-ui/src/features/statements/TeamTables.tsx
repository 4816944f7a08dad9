import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { ShareBar } from "@/components/ClassBar";
import { DataTable } from "@/components/DataTable";
import { Change, None } from "@/components/Figures";
import { Panel } from "@/components/Panel";
import { Empty } from "@/components/States";
import { useFormat } from "@/format/format";
import { moneyRatio, subtractMoney } from "@/format/numbers";
import type { Month } from "./queries";
import classes from "./Statements.module.css";
import { daysOf } from "./search";
import { Amount, useWording } from "./wording";

const unlessZero = (amount: string) =>
  Number(amount) === 0 ? <None /> : <Amount value={amount} />;

export function ByOwner({ month }: { month: Month }) {
  const { t } = useTranslation();
  const format = useFormat();
  const words = useWording();
  return (
    <Panel flush title={t("statements.byOwner")} note={t("statements.byOwnerNote")}>
      <DataTable
        label={t("statements.byOwner")}
        rows={month.teams}
        rowKey={(row) => row.team_id}
        rowsOpen
        columns={[
          {
            header: t("statements.team"),
            grow: true,
            cell: (row) => (
              <Link
                to="/statements/$month/$teamId"
                params={{ month: month.month, teamId: row.team_id }}
                className="strong"
              >
                {words.team(row.team_id, row.team)}
              </Link>
            ),
          },
          {
            header: t("statements.monthBefore"),
            numeric: true,
            priority: "low",
            cell: (row) => unlessZero(row.previous_storage),
          },
          {
            header: t("statements.storage"),
            numeric: true,
            priority: "medium",
            cell: (row) => <Amount value={row.storage} />,
          },
          {
            header: t("column.change"),
            numeric: true,
            priority: "low",
            cell: ({ storage, previous_storage }) => {
              const ratio = moneyRatio(subtractMoney(storage, previous_storage), previous_storage);
              // Part of a month cannot be compared with a whole one.
              if (ratio === undefined || month.state === "accruing") return <None />;
              return <Change sign={Math.sign(ratio)}>{format.percent(Math.abs(ratio))}</Change>;
            },
          },
          {
            header: t("statements.adjustments"),
            numeric: true,
            priority: "medium",
            cell: (row) => unlessZero(row.adjustments),
          },
          {
            header: t("statements.shared"),
            numeric: true,
            priority: "medium",
            cell: (row) => unlessZero(row.shared),
          },
          {
            header: t("statements.total"),
            numeric: true,
            cell: (row) => (
              <span className="strong">
                <Amount value={row.total} />
              </span>
            ),
          },
        ]}
      />
      <Sum label={t("statements.total")} amount={month.total} />
    </Panel>
  );
}

function Sum({ label, amount, minor }: { label: string; amount: string; minor?: boolean }) {
  return (
    <div className={classes.sum} data-minor={minor || undefined}>
      {label} <Amount value={amount} />
    </div>
  );
}

export function ByWriterTeam({ month }: { month: Month }) {
  const { t } = useTranslation();
  const format = useFormat();
  const special: Record<number, string> = { 0: t("statements.noTeam"), [-1]: t("group.unknown") };
  const ratioOf = (amount: string) => moneyRatio(amount, month.storage) ?? 0;
  return (
    <Panel flush title={t("statements.byWriter")} note={t("statements.byWriterNote")}>
      {month.writer_teams.length === 0 ? (
        <Empty title={t("statements.nothingStored")} />
      ) : (
        <DataTable
          label={t("statements.byWriter")}
          rows={month.writer_teams}
          rowKey={(row) => row.id ?? row.name}
          rowsOpen
          columns={[
            {
              header: t("statements.team"),
              grow: true,
              cell: ({ id = 0, name }) => (
                <Link
                  to="/cost"
                  search={{ ...daysOf(month.month), by: "writer", writer_team: id }}
                  className="strong"
                >
                  {special[id] ?? name}
                </Link>
              ),
            },
            {
              header: t("statements.shareBar"),
              hideHeader: true,
              priority: "medium",
              cell: (row) => <ShareBar ratio={ratioOf(row.amount)} color="var(--accent)" />,
            },
            {
              header: t("statements.share"),
              numeric: true,
              priority: "medium",
              cell: (row) => format.percent(ratioOf(row.amount)),
            },
            {
              header: t("statements.owned"),
              numeric: true,
              priority: "medium",
              cell: ({ id }) =>
                unlessZero(month.teams.find((team) => id && team.team_id === id)?.storage ?? "0"),
            },
            {
              header: t("statements.written"),
              numeric: true,
              cell: (row) => <Amount value={row.amount} />,
            },
          ]}
        />
      )}
      {Number(month.adjustments) !== 0 && (
        <Sum minor label={t("statements.adjustments")} amount={month.adjustments} />
      )}
      {Number(month.shared) !== 0 && (
        <Sum minor label={t("statements.shared")} amount={month.shared} />
      )}
      <Sum label={t("statements.total")} amount={month.total} />
    </Panel>
  );
}
