import { SimpleGrid, TextInput } from "@mantine/core";
import { type ChangeEvent, useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { ChangeDialog } from "./ChangeDialog";
import type { NamingRule, NamingRules } from "./types";

export const putRules = (body: NamingRules, preview: boolean) =>
  unwrap(api.PUT("/naming/rules", { params: { query: { preview } }, body }));

const monospace = { input: { fontFamily: "var(--mantine-font-family-monospace)" } };

interface RuleDialogProps {
  list: NamingRules;
  /** Past the last rule for a new one. */
  place: number;
  onClose: () => void;
}

export function RuleDialog({ list, place, onClose }: RuleDialogProps) {
  const { t } = useTranslation();
  const stored = list.rules[place];
  const [draft, setDraft] = useState<NamingRule>({
    key: "",
    pattern: "",
    engine: "",
    name: "",
    ...stored,
  });
  const rules = [...list.rules.slice(0, place), draft, ...list.rules.slice(place + 1)];
  const inputOf = (field: keyof NamingRule, errors: Record<string, string>) => ({
    description: t(`naming.rules.help.${field}`),
    value: draft[field],
    error: errors[field],
    withAsterisk: false,
    spellCheck: false,
    onChange: (event: ChangeEvent<HTMLInputElement>) =>
      setDraft({ ...draft, [field]: event.currentTarget.value }),
  });
  return (
    <ChangeDialog
      title={stored ? t("naming.rules.edit", { number: place + 1 }) : t("naming.rules.add")}
      submitLabel={t("action.save")}
      draft={draft}
      send={(preview) => putRules({ ...list, rules }, preview)}
      onClose={onClose}
      fields={(errors) => (
        <>
          <TextInput
            {...inputOf("pattern", errors)}
            label={t("naming.rules.pattern")}
            placeholder={String.raw`(.+)_\d{8}`}
            styles={monospace}
            required
            data-autofocus
          />
          <TextInput
            {...inputOf("name", errors)}
            label={t("naming.writerName")}
            placeholder="$1"
            styles={monospace}
            required
          />
          <SimpleGrid cols={{ base: 1, sm: 2 }} spacing={12}>
            <TextInput
              {...inputOf("key", errors)}
              label={t("naming.rules.key")}
              placeholder={t("naming.rules.jobName")}
            />
            <TextInput
              {...inputOf("engine", errors)}
              label={t("writer.engine")}
              placeholder={t("naming.rules.anyEngine")}
            />
          </SimpleGrid>
        </>
      )}
    />
  );
}
