import {
  ActionIcon,
  Autocomplete,
  Button,
  Group,
  Input,
  NumberInput,
  Stack,
  TextInput,
} from "@mantine/core";
import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { nextKey, type RowDraft } from "./draft";

interface RowsProps {
  rows: RowDraft[];
  errorOf: (field: string) => string | undefined;
  onChange: (rows: RowDraft[]) => void;
}

interface Cell {
  row: RowDraft;
  edit: (changes: Partial<RowDraft>) => void;
  /** The props of an input, whose label shows on the first row only. */
  input: (field: string, label: string) => object;
}

function Rows(props: RowsProps & { kind: "tiers" | "classes"; cells: (cell: Cell) => ReactNode }) {
  const { kind, rows, cells, errorOf, onChange } = props;
  const { t } = useTranslation();
  const add = () => onChange([...rows, { key: nextKey(rows), name: "", price: "", size: "" }]);
  return (
    <Stack gap={6} role="group" aria-label={t(`price.${kind}.label`)}>
      <div>
        <Input.Label labelElement="div">{t(`price.${kind}.label`)}</Input.Label>
        <Input.Description>{t(`price.${kind}.help`)}</Input.Description>
      </div>
      {rows.map((row, index) => (
        <Group key={row.key} gap={6} wrap="nowrap" align="end">
          {cells({
            row,
            edit: (changes) => onChange(rows.with(index, { ...row, ...changes })),
            input: (field, label) => ({
              flex: 1,
              [index === 0 ? "label" : "aria-label"]: label,
              labelProps: { fw: 400, c: "dimmed" },
              withAsterisk: false,
              error: errorOf(`${kind}[${index}].${field}`),
            }),
          })}
          <ActionIcon
            variant="subtle"
            color="gray"
            size="input-sm"
            aria-label={t(`price.${kind}.remove`, { number: index + 1 })}
            onClick={() => onChange(rows.filter((other) => other !== row))}
          >
            <X size={14} />
          </ActionIcon>
        </Group>
      ))}
      <div>
        <Button variant="default" fw={500} leftSection={<Plus size={13} />} onClick={add}>
          {t(`price.${kind}.add`)}
        </Button>
      </div>
    </Stack>
  );
}

function PriceCell({ row, edit, input }: Cell) {
  const { t } = useTranslation();
  return (
    <TextInput
      {...input("per_gib_month", t("price.rowPrice"))}
      inputMode="decimal"
      required
      value={row.price}
      onChange={(event) => edit({ price: event.currentTarget.value.trim() })}
    />
  );
}

function SizeCell({ row, edit, input, field, label }: Cell & { field: string; label: string }) {
  return (
    <NumberInput
      {...input(field, label)}
      allowNegative={false}
      hideControls
      value={row.size}
      onChange={(size) => edit({ size })}
    />
  );
}

export function TierRows(props: RowsProps) {
  const { t } = useTranslation();
  return (
    <Rows
      {...props}
      kind="tiers"
      cells={(cell) => (
        <>
          <SizeCell {...cell} field="above_gib" label={t("price.above")} />
          <PriceCell {...cell} />
        </>
      )}
    />
  );
}

export function ClassRows({ seen, ...props }: RowsProps & { seen: string[] }) {
  const { t } = useTranslation();
  return (
    <Rows
      {...props}
      kind="classes"
      cells={(cell) => (
        <>
          <Autocomplete
            {...cell.input("storage_class", t("price.storageClass"))}
            required
            data={seen}
            value={cell.row.name}
            onChange={(name) => cell.edit({ name })}
          />
          <PriceCell {...cell} />
          <SizeCell
            {...cell}
            field="min_object_bytes"
            label={t("price.field.min_object_bytes.label")}
          />
        </>
      )}
    />
  );
}
