import { Button, NumberInput, SegmentedControl, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { Panel } from "@/components/Panel";
import { useFormat } from "@/format/format";
import type { PeriodDraft } from "./draft";
import { ClassRows, TierRows } from "./PriceRows";

interface PeriodFieldsProps {
  number: number;
  period: PeriodDraft;
  seenClasses: string[];
  errorOf: (field: string) => string | undefined;
  onChange: (changes: Partial<PeriodDraft>) => void;
  onRemove?: () => void;
}

const helpBelow: ("label" | "input" | "description" | "error")[] = [
  "label",
  "input",
  "error",
  "description",
];

export function PeriodFields(props: PeriodFieldsProps) {
  const { number, period, errorOf, onChange, onRemove } = props;
  const { t } = useTranslation();
  const { currency } = useFormat();
  const amount = period.fixed ? "fixed_per_month" : "per_gib_month";
  const field = (name: "from" | "to" | "replication" | "min_object_bytes" | typeof amount) => ({
    label: t(`price.field.${name}.label`),
    description: t(`price.field.${name}.help`),
    inputWrapperOrder: helpBelow,
    error: errorOf(name),
  });

  return (
    <Panel
      title={t("price.period", { number })}
      actions={
        onRemove && (
          <Button variant="default" onClick={onRemove}>
            {t("price.removePeriod")}
          </Button>
        )
      }
    >
      <Stack gap={12} pt={6}>
        <SimpleGrid cols={{ base: 1, xs: 2 }} spacing={12}>
          {(["from", "to"] as const).map((name) => (
            <TextInput
              key={name}
              type="date"
              max="2999-12-31"
              {...field(name)}
              value={period[name]}
              onChange={(event) => onChange({ [name]: event.currentTarget.value })}
            />
          ))}
        </SimpleGrid>
        <div>
          <SegmentedControl
            aria-label={t("price.kind")}
            value={period.fixed ? "fixed" : "volume"}
            data={(["volume", "fixed"] as const).map((value) => ({
              value,
              label: t(`price.kinds.${value}`),
            }))}
            onChange={(kind) => onChange({ fixed: kind === "fixed", amount: "" })}
          />
        </div>
        <SimpleGrid cols={{ base: 1, sm: 3 }} spacing={12}>
          <TextInput
            {...field(amount)}
            inputMode="decimal"
            required
            withAsterisk={false}
            rightSection={currency}
            rightSectionWidth={44}
            value={period.amount}
            onChange={(event) => onChange({ amount: event.currentTarget.value.trim() })}
          />
          <NumberInput
            {...field("min_object_bytes")}
            allowNegative={false}
            hideControls
            value={period.minimumKiB}
            onChange={(minimumKiB) => onChange({ minimumKiB })}
          />
          <TextInput
            {...field("replication")}
            inputMode="decimal"
            value={period.replication}
            onChange={(event) => onChange({ replication: event.currentTarget.value.trim() })}
          />
        </SimpleGrid>
        {!period.fixed && (
          <>
            <TierRows
              rows={period.tiers}
              errorOf={errorOf}
              onChange={(tiers) => onChange({ tiers })}
            />
            <ClassRows
              rows={period.classes}
              seen={props.seenClasses}
              errorOf={errorOf}
              onChange={(classes) => onChange({ classes })}
            />
          </>
        )}
      </Stack>
    </Panel>
  );
}
