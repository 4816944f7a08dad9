import { Group } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { DataTable } from "@/components/DataTable";
import { Money, MoneyChange } from "@/components/Figures";
import { Hint } from "@/components/Hint";
import { Panel } from "@/components/Panel";
import { useFormat } from "@/format/format";
import type { CostChange } from "./queries";
import { type ChangesSearch, filtersOf } from "./search";
import { type Step, stepsOf } from "./steps";
import classes from "./Waterfall.module.css";

const isTotal = ({ name }: Step) => name === "base" || name === "period";
const percent = (ratio: number) => `${100 * ratio}%`;

interface WaterfallProps {
  change: CostChange;
  search: ChangesSearch;
  busy: boolean;
}

export function Waterfall({ change, search, busy }: WaterfallProps) {
  const { t } = useTranslation();
  const format = useFormat();
  const { steps, cut } = stepsOf(change);
  const label = ({ name }: Step) => {
    if (name === "base" || name === "period") {
      const { from, to } = change[name];
      return (
        <Link to="/cost" search={{ ...filtersOf(search), from, to }} className="strong">
          {format.range({ from, to })}
        </Link>
      );
    }
    return (
      <Group gap={2} wrap="nowrap">
        <Link
          to="/cost/changes"
          search={{ ...search, part: search.part === name ? undefined : name }}
          resetScroll={false}
        >
          {t(`changes.part.${name}`)}
        </Link>
        <Hint text={t(`changes.partWhy.${name}`)} />
      </Group>
    );
  };
  return (
    <Panel
      flush
      title={t("changes.reasons")}
      note={cut ? t("changes.reasonsNoteCut") : t("changes.reasonsNote")}
    >
      <div className={classes.waterfall}>
        <DataTable
          label={t("changes.reasons")}
          rows={steps}
          rowKey={(step) => step.name}
          rowsOpen
          busy={busy}
          isSelected={(step) => step.name === search.part}
          isMuted={(step) => Number(step.amount) === 0}
          columns={[
            { header: t("changes.reason"), cell: label },
            {
              header: t("nav.cost"),
              numeric: true,
              cell: (step) =>
                isTotal(step) ? (
                  <span className="strong">
                    <Money value={step.amount} />
                  </span>
                ) : (
                  <MoneyChange value={step.amount} />
                ),
            },
            {
              header: t("changes.waterfall"),
              hideHeader: true,
              grow: true,
              cell: (step) => <Bar step={step} cut={cut} />,
            },
          ]}
        />
      </div>
    </Panel>
  );
}

function Bar({ step, cut }: { step: Step; cut: boolean }) {
  const { name, start, end } = step;
  return (
    <div className={classes.track} aria-hidden>
      {name !== "base" && (
        <div
          className={classes.joint}
          style={{ top: 0, left: percent(name === "period" ? end : start) }}
        />
      )}
      {name !== "period" && (
        <div className={classes.joint} style={{ bottom: 0, left: percent(end) }} />
      )}
      {Number(step.amount) !== 0 && (
        <div
          className={classes.bar}
          data-tone={isTotal(step) ? "neutral" : Number(step.amount) > 0 ? "warning" : "good"}
          data-cut={(cut && isTotal(step)) || undefined}
          style={{ left: percent(Math.min(start, end)), width: percent(Math.abs(end - start)) }}
        />
      )}
    </div>
  );
}
