import { SegmentedControl, Text } from "@mantine/core";
import { useMemo } from "react";
import { useTranslation } from "react-i18next";
import type { ViewVersion } from "@/api/types";
import { useSearchUpdate } from "@/app/useSearchUpdate";
import { CodeFrame } from "@/components/CodeBlock";
import { ChoiceFilter } from "@/components/Filters";
import { Panel } from "@/components/Panel";
import { diffSql, type SqlLine } from "./changes";
import type { ViewSearch } from "./search";
import classes from "./ViewSql.module.css";

interface ViewSqlProps {
  version: ViewVersion;
  against?: ViewVersion;
  versions: ViewVersion[];
  dialect?: string;
}

const scopeOf = ({ default_catalog, default_namespace }: ViewVersion) =>
  [default_catalog, ...default_namespace].filter(Boolean).join(".");

export function ViewSql({ version, against, versions, dialect }: ViewSqlProps) {
  const { t } = useTranslation();
  const update = useSearchUpdate<ViewSearch>();
  const query = version.queries.find((one) => one.dialect === dialect) ?? version.queries[0];
  // A view that another engine replaced has no dialect in common with its past.
  const older =
    against?.queries.find((one) => one.dialect === query?.dialect) ?? against?.queries[0];
  const sql = query?.sql ?? "";
  const olderSql = against ? (older?.sql ?? "") : sql;
  const lines = useMemo(() => diffSql(olderSql, sql), [olderSql, sql]);
  const added = lines.filter(({ before }) => !before).length;
  const removed = lines.filter(({ after }) => !after).length;
  const scope = scopeOf(version);
  const notes = [
    against && (added + removed > 0 ? t("views.lines", { added, removed }) : t("views.sameSql")),
    older &&
      older.dialect !== query?.dialect &&
      t("views.otherDialect", { dialect: older.dialect }),
    scope && t("views.scope", { scope }),
    against &&
      scopeOf(against) !== scope &&
      t("views.scopeBefore", { scope: scopeOf(against) || "–" }),
  ];

  return (
    <Panel
      title={t("views.version", { number: version.number })}
      note={notes.filter(Boolean).join(" · ")}
      actions={
        <>
          {version.queries.length > 1 && (
            <SegmentedControl
              aria-label={t("views.dialect")}
              data={[...new Set(version.queries.map((one) => one.dialect))]}
              value={query?.dialect}
              onChange={(dialect) => update({ dialect })}
            />
          )}
          {versions.length > 1 && (
            <ChoiceFilter
              label={t("views.compare")}
              any={t("views.noComparison")}
              width={190}
              options={versions
                .filter(({ number }) => number !== version.number)
                .map(({ number }) => ({
                  value: String(number),
                  label: t("views.against", { number }),
                }))}
              value={against && String(against.number)}
              onChange={(number) => update({ against: number ? Number(number) : undefined })}
            />
          )}
        </>
      }
    >
      {query ? (
        <CodeFrame title={`${query.dialect} SQL`} text={sql}>
          {lines.map((line) => (
            <Line key={`${line.before} ${line.after}`} line={line} compared={Boolean(against)} />
          ))}
        </CodeFrame>
      ) : (
        <Text c="dimmed">{t("views.noSql")}</Text>
      )}
    </Panel>
  );
}

function Line({ line: { text, before, after }, compared }: { line: SqlLine; compared: boolean }) {
  const Element = before && after ? "span" : after ? "ins" : "del";
  return (
    <div className={classes.line}>
      {compared && <span className={classes.number} data-number={before} />}
      <span className={classes.number} data-number={after} />
      <Element className={classes.text}>{text || "\n"}</Element>
    </div>
  );
}
