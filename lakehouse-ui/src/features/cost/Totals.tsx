import { Group } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import type { CostAnswer } from "@/api/costs";
import { useSettings } from "@/api/settings";
import { Bytes, Money, MoneyChange, None } from "@/components/Figures";
import { QualityTag, QualityTags } from "@/components/QualityTags";
import { Stat, Stats } from "@/components/Stats";
import type { ChangesSearch } from "@/features/changes/search";
import { useFormat } from "@/format/format";
import { moneyRatio, subtractMoney } from "@/format/numbers";
import { bytesAtEnd } from "./comparison";

interface TotalsProps {
  now?: CostAnswer;
  before?: CostAnswer;
  /** The period includes today. */
  running: boolean;
  /** The comparison that explains the change. */
  why: ChangesSearch;
}

export function Totals({ now, before, running, why }: TotalsProps) {
  const { t } = useTranslation();
  const format = useFormat();
  const { today } = useSettings();
  const change = now && before && subtractMoney(now.total, before.total);
  const ratio = change ? moneyRatio(change, before.total) : undefined;
  const relative =
    ratio === undefined
      ? t("cost.nothingBefore")
      : `${ratio < 0 ? "−" : "+"}${format.percent(Math.abs(ratio))}`;
  const stored = now?.groups.reduce((sum, group) => sum + bytesAtEnd(group, now.request, today), 0);
  return (
    <Stats>
      <Stat
        label={t("cost.accrued")}
        hint={t("figure.accruedHint")}
        detail={now ? format.range(now.request) : <None />}
      >
        <Total costs={now} />
      </Stat>
      <Stat label={t("cost.before")} detail={before && format.range(before.request)}>
        <Total costs={before} />
      </Stat>
      <Stat
        label={t("column.change")}
        hint={running ? t("cost.runningHint") : undefined}
        detail={
          change && (
            <>
              {relative}
              {" · "}
              <Link to="/cost/changes" search={why} className="link">
                {t("changes.title")}
              </Link>
            </>
          )
        }
      >
        {change ? <MoneyChange value={change} /> : <None />}
      </Stat>
      <Stat label={running ? t("cost.storedNow") : t("cost.storedAtEnd")}>
        {stored === undefined ? <None /> : <Bytes value={stored} />}
      </Stat>
    </Stats>
  );
}

/** A reconstructed period is too low, which would pass for growth if nothing said so. */
function Total({ costs }: { costs?: CostAnswer }) {
  if (!costs) return <None />;
  return (
    <Group gap="0 6px">
      <Money value={costs.total} />
      {costs.cut_short && <QualityTag quality="reconstructed" />}
      <QualityTags
        points={costs.groups.flatMap(({ points }) => points)}
        except={costs.cut_short ? "reconstructed" : undefined}
      />
    </Group>
  );
}
