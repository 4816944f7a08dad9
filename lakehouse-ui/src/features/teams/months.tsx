import { Select } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { useSettings } from "@/api/settings";
import { monthStart, stepRange } from "@/format/days";
import { useFormat } from "@/format/format";

export const monthOf = (day: string) => day.slice(0, 7);
export const rangeOfMonth = (month: string) => stepRange(`${month}-01`, "month");

/** The options for some months, counted from today's, and for one more that is already chosen. */
export function useMonthOptions(latest: number, earliest: number, chosen: string) {
  const format = useFormat();
  const { today } = useSettings();
  const months = Array.from({ length: latest - earliest + 1 }, (_, back) =>
    monthOf(monthStart(today, latest - back)),
  );
  return [...new Set([...months, chosen])].map((value) => ({
    value,
    label: format.step(`${value}-01`, "month"),
  }));
}

interface MonthPickerProps {
  value: string | undefined;
  onChange: (month: string | undefined) => void;
}

/** This month has no value, so that a link to it stays current. */
export function MonthPicker({ value, onChange }: MonthPickerProps) {
  const { t } = useTranslation();
  const current = monthOf(useSettings().today);
  return (
    <Select
      size="xs"
      w={124}
      aria-label={t("teams.month")}
      data={useMonthOptions(0, -12, value ?? current)}
      value={value ?? current}
      onChange={(month) => onChange(month && month !== current ? month : undefined)}
    />
  );
}
