import { Button, Select, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { Search, X } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";

interface TextFilterProps {
  label: string;
  value: string | undefined;
  onChange: (value: string | undefined) => void;
}

/** Reports its text once typing pauses, and follows the URL when Back changes it. */
export function TextFilter({ label, value = "", onChange }: TextFilterProps) {
  const [draft, setDraft] = useState<string>();
  const [seen, setSeen] = useState(value);
  const report = useDebouncedCallback((text: string) => onChange(text || undefined), 200);
  if (seen !== value) {
    setSeen(value);
    if (!report.isPending()) setDraft(undefined);
  }
  return (
    <TextInput
      type="search"
      size="xs"
      w={220}
      maxLength={200}
      aria-label={label}
      placeholder={label}
      leftSection={<Search size={13} />}
      value={draft ?? value}
      onChange={({ currentTarget }) => {
        setDraft(currentTarget.value);
        report(currentTarget.value);
      }}
    />
  );
}

interface ChoiceFilterProps<Value extends string> {
  label: string;
  /** The label of the choice that filters nothing out. */
  any: string;
  width?: number;
  options: { value: Value; label: string }[];
  value: Value | undefined;
  onChange: (value: Value | undefined) => void;
}

export function ChoiceFilter<Value extends string>(props: ChoiceFilterProps<Value>) {
  const { label, any, width = 150, options, value, onChange } = props;
  return (
    <Select
      size="xs"
      w={width}
      aria-label={label}
      data={[{ value: "", label: any }, ...options]}
      value={value ?? ""}
      styles={{ input: { color: value ? undefined : "var(--dimmed)" } }}
      comboboxProps={{ width: "max-content", position: "bottom-start" }}
      onChange={(chosen) => onChange(options.find((option) => option.value === chosen)?.value)}
    />
  );
}

interface FilterChipProps {
  label: string;
  value: string;
  onRemove: () => void;
}

/** A filter that was set by following a link. */
export function FilterChip({ label, value, onRemove }: FilterChipProps) {
  const { t } = useTranslation();
  const text = t("filter.chip", { label, value });
  return (
    <Button
      variant="light"
      maw="min(100%, 380px)"
      px={10}
      fw={500}
      rightSection={<X size={12} />}
      aria-label={t("filter.remove", { filter: text })}
      title={text}
      onClick={onRemove}
    >
      {text}
    </Button>
  );
}
