import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { Stat, Stats } from "@/components/Stats";
import type { Month } from "./queries";
import { daysOf, monthBefore } from "./search";
import { Amount, useWording } from "./wording";

export function Totals({ month }: { month: Month }) {
  const { t } = useTranslation();
  const words = useWording();
  const before = monthBefore(month.month);
  const toLines = (amount: string) => (
    <Link to="/statements" search={{ month: month.month, tab: "adjustments" }} resetScroll={false}>
      <Amount value={amount} />
    </Link>
  );
  return (
    <Stats>
      <Stat
        label={t("statements.total")}
        detail={month.state === "accruing" ? t("statements.soFar") : words.month(month.month)}
      >
        <Amount value={month.total} />
      </Stat>
      <Stat
        label={t("statements.storage")}
        detail={
          <Link to="/statements" search={{ month: before }}>
            {words.month(before)}: {words.amount(month.previous_storage)}
          </Link>
        }
      >
        <Link to="/cost" search={{ ...daysOf(month.month), by: "team" }}>
          <Amount value={month.storage} />
        </Link>
      </Stat>
      <Stat label={t("statements.adjustments")} detail={t("statements.adjustmentsAre")}>
        {toLines(month.adjustments)}
      </Stat>
      <Stat label={t("statements.shared")} detail={t("statements.sharedIs")}>
        {toLines(month.shared)}
      </Stat>
    </Stats>
  );
}
