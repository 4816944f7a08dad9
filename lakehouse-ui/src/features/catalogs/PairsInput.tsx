import { ActionIcon, Button, Group, Input, Stack, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Pair } from "./draft";

// Only hides typing from onlookers; the server decides what is stored as a secret.
const looksSecret = /secret|passw|token|credential|key($|\.)|connection-string|^header\./i;

interface PairsInputProps {
  name: "extra" | "pathMap";
  pairs: Pair[];
  error?: string;
  errorOf?: (key: string) => string | undefined;
  onChange: (pairs: Pair[]) => void;
}

export function PairsInput({ name, pairs, error, errorOf, onChange }: PairsInputProps) {
  const { t } = useTranslation();
  const edit = (id: number, changes: Partial<Pair>) =>
    onChange(pairs.map((pair) => (pair.id === id ? { ...pair, ...changes } : pair)));
  const add = () => onChange([...pairs, { id: (pairs.at(-1)?.id ?? 0) + 1, key: "", value: "" }]);

  return (
    <Stack gap={6} role="group" aria-label={t(`catalog.${name}.label`)}>
      <div>
        <Input.Label labelElement="div">{t(`catalog.${name}.label`)}</Input.Label>
        <Input.Description>{t(`catalog.${name}.help`)}</Input.Description>
      </div>
      {pairs.map(({ id, key, value }) => (
        <Group key={id} gap={6} wrap="nowrap" align="start">
          <TextInput
            flex={1}
            aria-label={t(`catalog.${name}.key`)}
            placeholder={t(`catalog.${name}.key`)}
            spellCheck={false}
            aria-invalid={Boolean(error)}
            value={key}
            onChange={(event) => edit(id, { key: event.currentTarget.value })}
          />
          <TextInput
            flex={1}
            type={name === "extra" && looksSecret.test(key) ? "password" : "text"}
            autoComplete="new-password"
            aria-label={t(`catalog.${name}.value`)}
            placeholder={t(`catalog.${name}.value`)}
            spellCheck={false}
            error={errorOf?.(key.trim())}
            value={value}
            onChange={(event) => edit(id, { value: event.currentTarget.value })}
          />
          <ActionIcon
            variant="subtle"
            color="gray"
            size="input-sm"
            aria-label={t("catalog.removeRow", { name: key })}
            onClick={() => onChange(pairs.filter((pair) => pair.id !== id))}
          >
            <X size={14} />
          </ActionIcon>
        </Group>
      ))}
      {error && <Input.Error>{error}</Input.Error>}
      <div>
        <Button variant="default" fw={500} leftSection={<Plus size={13} />} onClick={add}>
          {t(`catalog.${name}.add`)}
        </Button>
      </div>
    </Stack>
  );
}
