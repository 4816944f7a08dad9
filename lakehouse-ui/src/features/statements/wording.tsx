import { useMemo } from "react";
import { useTranslation } from "react-i18next";
import { Tag, type Tone } from "@/components/Tag";
import { useFormat } from "@/format/format";
import type { BillingMonth, Line } from "./queries";

type Numeric = Intl.StringNumericLiteral;

/** Statements show amounts just as they are billed, and enough of a quantity and a rate to check them. */
export function useWording() {
  const { t, i18n } = useTranslation();
  const { currency } = useFormat();
  const locale = i18n.language;
  return useMemo(() => {
    const months = new Intl.DateTimeFormat(locale, {
      timeZone: "UTC",
      month: "long",
      year: "numeric",
    });
    const days = new Intl.DateTimeFormat(locale, {
      timeZone: "UTC",
      month: "short",
      day: "numeric",
    });
    const precise = new Intl.NumberFormat(locale, {
      maximumSignificantDigits: 8,
      maximumFractionDigits: 2,
      roundingPriority: "morePrecision",
    });
    const amounts: Intl.NumberFormat[] = [];
    const month = (name: string) => months.format(new Date(`${name}-01`));
    const store = (id: number | undefined, name = "") =>
      id === 0 ? t("statements.defaultStore") : name;
    return {
      month,
      store,
      days: (first: string, last: string) => days.formatRange(new Date(first), new Date(last)),
      precise: (figure: string) => precise.format(figure as Numeric),
      amount: (amount: string) => {
        const places = amount.split(".")[1]?.length ?? 0;
        amounts[places] ??= new Intl.NumberFormat(locale, {
          style: "currency",
          currency,
          minimumFractionDigits: places,
          maximumFractionDigits: places,
        });
        return amounts[places].format(amount as Numeric);
      },
      team: (id: number | undefined, name: string) => (id === 0 ? t("statements.noOwner") : name),
      adjustment: (line: Line) => {
        if (line.cause) return t(`statements.cause.${line.cause}`);
        if (line.kind !== "share") return t("statements.manual");
        return t("statements.shareOf", { store: store(line.store_id, line.store) });
      },
    };
  }, [t, locale, currency]);
}

export function Amount({ value }: { value: string }) {
  const words = useWording();
  return (
    <data className="figure" value={value}>
      {words.amount(value)}
    </data>
  );
}

const tones: Record<BillingMonth["state"], Tone> = {
  accruing: "accent",
  ended: "warning",
  closed: "good",
  unbilled: "neutral",
};

export function StateTag({ state }: Pick<BillingMonth, "state">) {
  const { t } = useTranslation();
  return (
    <Tag tone={tones[state]} why={t(`statements.stateWhy.${state}`)}>
      {t(`statements.state.${state}`)}
    </Tag>
  );
}
