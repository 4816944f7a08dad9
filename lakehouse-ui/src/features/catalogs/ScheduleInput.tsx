import { Autocomplete, type AutocompleteProps } from "@mantine/core";
import { useTranslation } from "react-i18next";

const suggestions = {
  sweep: {
    "*/5 * * * *": "every5",
    "*/15 * * * *": "every15",
    "0 * * * *": "hourly",
    "0 2 * * *": "nightly",
  },
  scan: { "0 2 * * *": "nightly", "0 3 * * 0": "weekly", "0 3 28 * *": "monthly" },
} as const;

type ScheduleName = "every5" | "every15" | "hourly" | "nightly" | "weekly" | "monthly";

interface ScheduleInputProps extends AutocompleteProps {
  of: keyof typeof suggestions;
  value: string;
}

/** A cron expression, with the usual ones to pick from. */
export function ScheduleInput({ of, ...input }: ScheduleInputProps) {
  const { t } = useTranslation();
  const usual = new Map<string, ScheduleName>(Object.entries(suggestions[of]));
  return (
    <Autocomplete
      placeholder={t("catalog.onRequest")}
      spellCheck={false}
      data={[...usual.keys()]}
      renderOption={({ option: { value } }) => (
        <span>
          <code>{value}</code>{" "}
          <span className="dimmed">{t(`catalog.schedules.${usual.get(value) ?? "nightly"}`)}</span>
        </span>
      )}
      filter={({ options }) => (input.value === "" || usual.has(input.value) ? options : [])}
      {...input}
    />
  );
}
