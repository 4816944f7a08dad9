import { Link } from "@tanstack/react-router";
import { Fragment, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { addDays } from "@/format/days";
import type { Line } from "./queries";
import classes from "./Statement.module.css";
import { daysOf } from "./search";
import { Amount, useWording } from "./wording";

export const isStorage = ({ kind }: Line) => kind === "storage" || kind === "padding";

export const lineKey = ({ exact, amount, gib_months, days, ...identity }: Line) =>
  JSON.stringify(identity);

/** A long name wraps after a dot rather than within a word. */
function Dotted({ name = "" }: { name?: string }) {
  return [...name.matchAll(/[^.]*\.|[^.]+$/g)].map((part) => (
    <Fragment key={part.index}>
      {part[0]}
      <wbr />
    </Fragment>
  ));
}

export function AdjustmentText({ line }: { line: Line }) {
  const words = useWording();
  const { table_id, note, author } = line;
  return (
    <div className="wrap">
      {line.kind === "share" ? (
        <Link to="/statements" search={{ month: line.for_month, tab: "invoices" }}>
          {words.adjustment(line)}
        </Link>
      ) : (
        words.adjustment(line)
      )}
      <div className="dimmed">
        {table_id && (
          <Link
            to="/tables/$tableId"
            params={{ tableId: table_id }}
            search={daysOf(line.for_month)}
          >
            <Dotted name={line.table} />
          </Link>
        )}
        {author ? `${note} (${author})` : note}
      </div>
    </div>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className={classes.section}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

export function StorageLines({ lines, currency }: { lines: Line[]; currency: string }) {
  const { t } = useTranslation();
  const words = useWording();
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a wide table
    <div className={classes.scroller} tabIndex={0}>
      <table className={classes.table} aria-label={t("statements.storage")} data-wide>
        <thead>
          <tr>
            <th scope="col">{t("column.table")}</th>
            <th scope="col">{t("statements.store")}</th>
            <th scope="col" data-numeric>
              {t("statements.daysOwned")}
            </th>
            <th scope="col" data-numeric>
              {t("statements.gibMonths")}
            </th>
            <th scope="col" data-numeric>
              {t("statements.rateIn", { currency })}
            </th>
            <th scope="col" data-numeric>
              {t("statements.amount")}
            </th>
          </tr>
        </thead>
        <tbody>
          {lines.map((line) => {
            const { first_day = "", last_day = "", gib_months = "0", rate = "0" } = line;
            const { from, to } = daysOf(line.for_month);
            const days = { from: first_day, to: addDays(last_day, 1) };
            return (
              <tr key={lineKey(line)}>
                <td>
                  <Link
                    to="/cost"
                    search={{ ...days, table: line.table_id, team: line.team_id, by: "class" }}
                  >
                    <Dotted name={line.table} />
                  </Link>
                  {line.kind === "padding" && (
                    <div className="dimmed">{t("statements.padding")}</div>
                  )}
                  <div className={classes.working}>
                    {words.store(line.store_id, line.store)} {line.storage_class} ·{" "}
                    {words.days(first_day, last_day)} · {words.precise(gib_months)}{" "}
                    {t("statements.gibMonths")} × {words.precise(rate)}
                  </div>
                </td>
                <td>
                  {words.store(line.store_id, line.store)}
                  <div className="dimmed">{line.storage_class}</div>
                </td>
                <td data-numeric>
                  {line.days}
                  {(days.from !== from || days.to !== to) && (
                    <div className={classes.dates}>{words.days(first_day, last_day)}</div>
                  )}
                </td>
                <td data-numeric title={gib_months}>
                  {words.precise(gib_months)}
                </td>
                <td data-numeric title={rate}>
                  {words.precise(rate)}
                </td>
                <td data-numeric title={line.exact}>
                  <Amount value={line.amount} />
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

export function AdjustmentLines({ lines }: { lines: Line[] }) {
  const { t } = useTranslation();
  const words = useWording();
  return (
    <table className={classes.table} aria-label={t("statements.adjustmentLines")}>
      <thead>
        <tr>
          <th scope="col">{t("column.what")}</th>
          <th scope="col">{t("statements.forMonth")}</th>
          <th scope="col" data-numeric>
            {t("statements.amount")}
          </th>
        </tr>
      </thead>
      <tbody>
        {lines.map((line) => (
          <tr key={lineKey(line)}>
            <td>
              <AdjustmentText line={line} />
            </td>
            <td>{words.month(line.for_month)}</td>
            <td data-numeric>
              <Amount value={line.amount} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export interface AmountRow {
  key: string | number;
  label: ReactNode;
  amount: string;
  total?: boolean;
}

export function AmountTable({ label, rows }: { label: string; rows: AmountRow[] }) {
  return (
    <table className={classes.table} aria-label={label}>
      <tbody>
        {rows.map((row) => (
          <tr key={row.key} data-total={row.total || undefined}>
            <th scope="row">{row.label}</th>
            <td data-numeric>
              <Amount value={row.amount} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
