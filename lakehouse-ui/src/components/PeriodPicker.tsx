import { Button, Divider, Group, Popover, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { CalendarDays, ChevronDown } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { useSettings } from "@/api/settings";
import { day } from "@/app/searchParams";
import { addDays, later, type Range } from "@/format/days";
import { useFormat } from "@/format/format";
import { type PeriodSearch, type Preset, presets, resolvePeriod } from "@/format/period";

// The API refuses a period of much over ten years.
const longestDays = 3650;

interface PeriodPickerProps {
  value: PeriodSearch;
  fallback: Preset;
  /** Offers "All time", from this day on. */
  firstDay?: string | null;
  onChange: (period: PeriodSearch) => void;
}

export function PeriodPicker({ value, fallback, firstDay, onChange }: PeriodPickerProps) {
  const { t } = useTranslation();
  const format = useFormat();
  const { today } = useSettings();
  const [opened, setOpened] = useState(false);
  const range = resolvePeriod(value, fallback, today);
  const preset = value.from ? undefined : (value.period ?? fallback);
  const label = preset ? t(`period.presets.${preset}`) : format.range(range);
  const choose = (period: PeriodSearch) => {
    setOpened(false);
    onChange({ period: undefined, from: undefined, to: undefined, ...period });
  };

  return (
    <Popover
      opened={opened}
      onChange={setOpened}
      position="bottom-end"
      shadow="md"
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <Button
          variant="default"
          fw={500}
          leftSection={<CalendarDays size={13} />}
          rightSection={<ChevronDown size={13} />}
          aria-label={t("filter.chip", { label: t("period.label"), value: label })}
          onClick={() => setOpened(!opened)}
        >
          {label}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p={10} w={310}>
        <SimpleGrid cols={2} spacing={4}>
          {presets.map((option) => (
            <Button
              key={option}
              variant={option === preset ? "light" : "subtle"}
              color={option === preset ? undefined : "gray"}
              fw={500}
              justify="start"
              aria-pressed={option === preset}
              onClick={() => choose({ period: option })}
            >
              {t(`period.presets.${option}`)}
            </Button>
          ))}
          {firstDay && (
            <Button
              variant="subtle"
              color="gray"
              fw={500}
              justify="start"
              onClick={() =>
                choose({
                  from: later(firstDay, addDays(today, -longestDays)),
                  to: addDays(today, 1),
                })
              }
            >
              {t("period.allTime")}
            </Button>
          )}
        </SimpleGrid>
        <Divider my={10} />
        <CustomRange initial={range} today={today} onApply={choose} />
      </Popover.Dropdown>
    </Popover>
  );
}

interface CustomRangeProps {
  initial: Range;
  today: string;
  onApply: (range: Range) => void;
}

function CustomRange({ initial, today, onApply }: CustomRangeProps) {
  const { t } = useTranslation();
  const [first, setFirst] = useState(initial.from);
  const [last, setLast] = useState(addDays(initial.to, -1));
  const backwards = Boolean(day(first) && day(last) && first > last);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onApply({ from: first, to: addDays(last, 1) });
      }}
    >
      <Stack gap={8}>
        <Group gap={8} grow align="start">
          <TextInput
            type="date"
            size="xs"
            label={t("period.firstDay")}
            max={today}
            value={first}
            onChange={(event) => setFirst(event.currentTarget.value)}
          />
          <TextInput
            type="date"
            size="xs"
            label={t("period.lastDay")}
            error={backwards && t("period.backwards")}
            value={last}
            onChange={(event) => setLast(event.currentTarget.value)}
          />
        </Group>
        <Button type="submit" disabled={!day(first) || !day(last) || backwards}>
          {t("period.apply")}
        </Button>
      </Stack>
    </form>
  );
}
