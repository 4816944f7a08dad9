import { useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { useFormat } from "@/format/format";

export function Bytes({ value }: { value: number }) {
  const { t } = useTranslation();
  const format = useFormat();
  return (
    <span
      className={value === 0 ? "figure dimmed" : "figure"}
      title={t("unit.bytes", { count: value })}
    >
      {format.bytes(value)}
    </span>
  );
}

export function Money({ value }: { value: string }) {
  const format = useFormat();
  return (
    <data className="figure" value={value} title={`${value} ${format.currency}`}>
      {format.money(value)}
    </data>
  );
}

/** A change in size or cost, given without its sign. Growth is what costs money, so it is the warm colour. */
export function Change({ sign, children }: { sign: number; children: string }) {
  if (sign === 0) return <span className="figure dimmed">{children}</span>;
  return (
    <span
      className="figure"
      data-tone={sign > 0 ? "warning" : "good"}
      style={{ color: "var(--tone)" }}
    >
      {sign > 0 ? "+" : "−"}
      {children}
    </span>
  );
}

export function MoneyChange({ value }: { value: string }) {
  const format = useFormat();
  return <Change sign={Math.sign(Number(value))}>{format.money(value.replace("-", ""))}</Change>;
}

export function None() {
  return <span className="dimmed">–</span>;
}

/** "5 min ago", with the exact time on hover. */
export function RelativeTime({ value }: { value: string | null | undefined }) {
  const format = useFormat();
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 30_000);
    return () => clearInterval(timer);
  }, []);
  if (!value) return <None />;
  return (
    <time dateTime={value} title={format.instant(value)} className="figure">
      {format.relative(value, Date.now())}
    </time>
  );
}

/** A time to the minute, for lists in which many rows would all read "2 days ago". */
export function ClockTime({ value }: { value: string }) {
  const format = useFormat();
  return (
    <time
      dateTime={value}
      title={`${format.instant(value)} · ${format.relative(value, Date.now())}`}
      className="figure"
    >
      {format.minute(value)}
    </time>
  );
}
