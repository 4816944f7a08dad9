import { Link } from "@tanstack/react-router";
import { type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { oneOf } from "@/app/searchParams";
import { byteClasses } from "@/components/byteClasses";
import { ClassLabel } from "@/components/ClassBar";
import { useFormat } from "@/format/format";
import { Certainty } from "./Certainty";
import {
  AdjustmentLines,
  type AmountRow,
  AmountTable,
  isStorage,
  Section,
  StorageLines,
} from "./LineTables";
import type { Statement } from "./queries";
import classes from "./Statement.module.css";
import { daysOf, monthBefore } from "./search";
import { Amount, useWording } from "./wording";

/** The statement itself, the same on screen and on paper. */
export function StatementSheet({ statement, pager }: { statement: Statement; pager: ReactNode }) {
  const { t } = useTranslation();
  const words = useWording();
  const { lines, number } = statement;
  // The margins of printed pages can read only the root element's styles.
  useEffect(() => {
    const { style } = document.documentElement;
    style.setProperty("--statement-number", JSON.stringify(number));
    return () => void style.removeProperty("--statement-number");
  }, [number]);
  const storage = lines.items.filter(isStorage);
  const adjustments = lines.items.filter((line) => !isStorage(line));
  const unlisted = lines.total - lines.items.length;
  const totalOf = (key: "storage" | "adjustments" | "shared"): AmountRow => ({
    key,
    label: t(`statements.${key}`),
    amount: statement[key],
  });
  const total = {
    key: "total",
    label: t("statements.total"),
    amount: statement.total,
    total: true,
  };
  const sums = [totalOf("storage"), totalOf("adjustments"), totalOf("shared")].filter(
    ({ key, amount }) => key === "storage" || Number(amount) !== 0,
  );
  return (
    <article className={classes.sheet}>
      <Heading statement={statement} />
      <div className={classes.pair}>
        <Section title={t("statements.summary")}>
          <AmountTable label={t("statements.summary")} rows={[...sums, total]} />
        </Section>
        <Comparison statement={statement} />
      </div>
      <Section title={t("statements.certainty")}>
        <Certainty quality={statement.quality} />
        <p className={classes.note}>
          {t("statements.certaintyNote")}
          {statement.quality
            .filter(({ tables }) => tables > 0)
            .map(({ kind }) => (
              <span key={kind}>
                {" "}
                <b>{t(`statements.doubt.${kind}`)}:</b> {t(`statements.doubtWhy.${kind}`)}
              </span>
            ))}
        </p>
      </Section>
      {lines.total === 0 && <p className={classes.note}>{t("statements.nothingOwned")}</p>}
      {storage.length > 0 && (
        <Section title={t("statements.storage")}>
          <StorageLines lines={storage} currency={statement.currency} />
        </Section>
      )}
      {adjustments.length > 0 && (
        <Section title={t("statements.adjustmentLines")}>
          <AdjustmentLines lines={adjustments} />
        </Section>
      )}
      <div className={classes.closing}>
        {unlisted > 0 && (
          <p>
            {t("statements.unlisted", { count: unlisted })} <Amount value={statement.unlisted} />
          </p>
        )}
        <p className={classes.total}>
          {t("statements.total")} <Amount value={statement.total} />
        </p>
      </div>
      {pager}
      {statement.classes.length > 0 && <Splits statement={statement} />}
      <footer className={classes.note}>
        {t("statements.method", {
          zone: statement.time_zone,
          unit: words.amount((10 ** -statement.places).toFixed(statement.places)),
        })}
      </footer>
    </article>
  );
}

function Heading({ statement }: { statement: Statement }) {
  const { t } = useTranslation();
  const format = useFormat();
  const words = useWording();
  const { state, month } = statement;
  const time = format.instant(statement.as_of);
  return (
    <header className={classes.heading}>
      <div>
        <div className="dimmed">{t("statements.sheetTitle", { number: statement.number })}</div>
        <h2>{words.team(statement.team_id, statement.team)}</h2>
        <div>{format.range(daysOf(month))}</div>
      </div>
      <div className={classes.due}>
        <div className={classes.stamp} data-tone={state === "closed" ? "good" : "warning"}>
          {t(`statements.stamp.${state}`)}
        </div>
        <strong>
          <Amount value={statement.total} />
        </strong>
        <div className="dimmed">
          {state === "closed"
            ? t("statements.closedBy", { user: statement.closed_by ?? "", time })
            : t("statements.asOf", { time })}
        </div>
      </div>
    </header>
  );
}

function Comparison({ statement }: { statement: Statement }) {
  const { t } = useTranslation();
  const words = useWording();
  const { month, team_id } = statement;
  const before = monthBefore(month);
  const rows: AmountRow[] = [
    {
      key: "before",
      amount: statement.previous_storage,
      label: (
        <Link to="/statements" search={{ month: before }}>
          {t("statements.storageIn", { month: words.month(before) })}
        </Link>
      ),
    },
    {
      key: "written",
      amount: statement.written,
      label: (
        <Link to="/cost" search={{ ...daysOf(month), by: "table", writer_team: team_id }}>
          {team_id === 0 ? t("statements.writtenByNobody") : t("statements.writtenByTeam")}
        </Link>
      ),
    },
  ];
  return (
    <Section title={t("statements.comparison")}>
      <AmountTable label={t("statements.comparison")} rows={rows} />
    </Section>
  );
}

function Splits({ statement }: { statement: Statement }) {
  const { t } = useTranslation();
  const scope = { ...daysOf(statement.month), team: statement.team_id };
  const byClass = statement.classes.map(({ name, amount }) => {
    const known = oneOf(name, byteClasses);
    const label = (
      <Link to="/cost" search={{ ...scope, by: "table", class: known }}>
        {known ? <ClassLabel name={known} /> : name}
      </Link>
    );
    return { key: name, amount, label };
  });
  const byWriter = statement.writers.map(({ id, name, special, amount }) => {
    const label = (
      <Link to="/cost" search={{ ...scope, by: id ? "table" : "writer", writer: id }}>
        {special ? t(`group.${special}`) : name}
      </Link>
    );
    return { key: id ?? name, amount, label };
  });
  return (
    <div className={classes.pair}>
      <Section title={t("statements.byClass")}>
        <AmountTable label={t("statements.byClass")} rows={byClass} />
      </Section>
      <Section title={t("statements.byJob")}>
        <AmountTable label={t("statements.byJob")} rows={byWriter} />
      </Section>
    </div>
  );
}
