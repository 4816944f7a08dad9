import { Tooltip } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { useFormat } from "@/format/format";
import { Swatch } from "../ClassBar";
import classes from "./Legend.module.css";
import { type Measure, qualitiesOf, type Series } from "./series";

interface LegendProps {
  series: Series[];
  measure: Measure;
  /** The key of the one series that is shown alone, if any. */
  isolated?: string;
  onIsolate: (key: string | undefined) => void;
}

export function Legend({ series, measure, isolated, onIsolate }: LegendProps) {
  const { t } = useTranslation();
  const format = useFormat();
  return (
    <div className={classes.legend}>
      {series.map(({ key, label, color, total, points }) => {
        const hidden = isolated !== undefined && isolated !== key;
        return (
          <button
            key={key}
            type="button"
            className={classes.item}
            title={t(`chart.legend.${measure}`, { name: label })}
            aria-pressed={isolated === key}
            data-hidden={hidden || undefined}
            onClick={() => onIsolate(isolated === key ? undefined : key)}
          >
            <Swatch color={hidden ? "var(--border)" : color} />
            <span className={classes.label}>{label}</span>{" "}
            <span className="figure dimmed">
              {measure === "cost" ? format.money(total) : format.bytes(points.at(-1)?.bytes ?? 0)}
            </span>
          </button>
        );
      })}
      <div className={classes.qualities}>
        {qualitiesOf(series.flatMap(({ points }) => points)).map((quality) => (
          <Tooltip key={quality} label={t(`quality.why.${quality}`)}>
            <button type="button" className={classes.item}>
              <span className={classes.sample} data-quality={quality} />
              {t(`quality.name.${quality}`)}
            </button>
          </Tooltip>
        ))}
      </div>
    </div>
  );
}
