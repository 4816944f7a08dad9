import { Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { Money } from "@/components/Figures";
import { Panel } from "@/components/Panel";
import { QualityTag } from "@/components/QualityTags";
import { Stat } from "@/components/Stats";
import { useFormat } from "@/format/format";
import { rangeOfMonth } from "./months";
import type { Forecast, TeamForecast } from "./queries";

interface FiguresProps {
  forecast: Forecast;
  /** The lake, unless given. */
  team?: TeamForecast;
}

export function ForecastStats({ forecast, team }: FiguresProps) {
  const { t } = useTranslation();
  const format = useFormat();
  const parts = team ?? forecast.lake;
  const range = rangeOfMonth(forecast.month);
  return (
    <>
      <Stat
        label={t("budget.spent")}
        hint={t("figure.accruedHint")}
        detail={
          <>
            {format.step(range.from, "month")}{" "}
            {forecast.cut_short && <QualityTag quality="reconstructed" />}
          </>
        }
      >
        <Link to="/cost" search={{ ...range, team: team?.id, by: team ? "table" : "team" }}>
          <Money value={parts.spent} />
        </Link>
      </Stat>
      {!forecast.ended && (
        <Stat
          label={t("forecast.name")}
          hint={t("forecast.hint", { days: forecast.trend_days })}
          detail={t("forecast.atMonthEnd")}
        >
          <Money value={parts.forecast} />
        </Stat>
      )}
    </>
  );
}

export function ForecastMethod({ forecast, team }: FiguresProps) {
  const { t } = useTranslation();
  const { money } = useFormat();
  if (forecast.ended) return null;
  const parts = team ?? forecast.lake;
  return (
    <Panel title={t("forecast.how")}>
      <Text mb={4} style={{ fontVariantNumeric: "tabular-nums" }}>
        {t("forecast.sum", {
          forecast: money(parts.forecast),
          spent: money(parts.spent),
          holding: money(parts.holding),
          growth: `${parts.growth.startsWith("-") ? "−" : "+"} ${money(parts.growth.replace("-", ""))}`,
        })}
      </Text>
      <Text c="dimmed" maw={820}>
        {t("forecast.method", { days: forecast.trend_days })}
      </Text>
    </Panel>
  );
}
