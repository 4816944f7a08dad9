import { Select, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { fieldErrors } from "@/api/errors";
import { FormDialog } from "@/components/FormDialog";
import { Notice } from "@/components/Notice";
import { addDays } from "@/format/days";
import { ConditionList } from "./names";
import { type Rule, type Subject, teamsQuery, useChange } from "./queries";
import { RulePreview } from "./RulePreview";
import { type Draft, draftOf, isComplete } from "./ruleDraft";

const byProperty = "property";
const examples = {
  catalog: "prod",
  namespace: "sales, shop_*",
  name: "tmp_*",
  property: "owner",
  value: "*",
  writer: "orders-*",
};
const fieldsOf = {
  table: ["catalog", "namespace", "name", "property", "value", "writer"],
  writer: ["writer"],
} as const;

function saveRule(id: number | undefined, body: Draft) {
  return unwrap(
    id
      ? api.PUT("/owner-rules/{id}", { params: { path: { id } }, body })
      : api.POST("/owner-rules", { body }),
  );
}

interface RuleDialogProps {
  subject: Subject;
  rule?: Rule;
  /** How many rules there will be with this one. */
  places: number;
  onClose: () => void;
}

export function RuleDialog({ subject, rule, places, onClose }: RuleDialogProps) {
  const { t } = useTranslation();
  const teams = useQuery(teamsQuery).data ?? [];
  const [draft, setDraft] = useState<Draft>(rule ? draftOf(rule) : { subject, position: places });
  // As typed: a year passes through 0002 on its way to 2026.
  const [lastDay, setLastDay] = useState(rule?.to ? addDays(rule.to, -1) : "");
  const [tried] = useDebouncedValue(draft, 300);
  const save = useChange(() => saveRule(rule?.id, draft), onClose);
  const errors = fieldErrors(save.error);
  const edit = (changes: Partial<Draft>) => {
    save.reset();
    setDraft({ ...draft, ...changes });
  };

  return (
    <FormDialog
      wide
      title={rule ? t("rule.edit") : t(`rule.add.${subject}`)}
      submitLabel={t("rule.save")}
      change={save}
      fields={[...fieldsOf[subject], "team_id", "from", "to"]}
      onClose={onClose}
    >
      <Text c="dimmed">{t(`rule.help.${subject}`)}</Text>
      <SimpleGrid cols={{ base: 1, xs: subject === "table" ? 3 : 1 }} spacing={10}>
        {fieldsOf[subject].map((field, place) => (
          <TextInput
            key={field}
            data-autofocus={place === 0 || undefined}
            spellCheck={false}
            label={
              field === "writer" && subject === "table"
                ? t("rule.mainWriter")
                : t(`rule.fields.${field}`)
            }
            placeholder={t("rule.example", { example: examples[field] })}
            error={errors[field]}
            value={draft[field] ?? ""}
            onChange={(event) => edit({ [field]: event.currentTarget.value || undefined })}
          />
        ))}
      </SimpleGrid>
      <SimpleGrid cols={{ base: 1, xs: 4 }} spacing={10}>
        <Select
          searchable
          label={t("teams.team")}
          nothingFoundMessage={teams.length > 0 ? t("list.noMatch") : t("owner.noTeams")}
          comboboxProps={{ width: 280, position: "bottom-start" }}
          error={errors.team_id}
          data={[
            ...teams.map(({ id, name }) => ({ value: String(id), label: name })),
            ...(subject === "table" ? [{ value: byProperty, label: t("rule.byProperty") }] : []),
          ]}
          value={draft.team_from_property ? byProperty : (draft.team_id?.toString() ?? null)}
          onChange={(team) =>
            edit(
              team === byProperty
                ? {
                    team_id: undefined,
                    team_from_property: true,
                    property: draft.property ?? examples.property,
                  }
                : { team_id: Number(team), team_from_property: false },
            )
          }
        />
        <TextInput
          type="date"
          max="2199-12-31"
          label={t("rule.firstDay")}
          error={errors.from}
          value={draft.from ?? ""}
          onChange={(event) => edit({ from: event.currentTarget.value || undefined })}
        />
        <TextInput
          type="date"
          min={draft.from}
          max="2199-12-30"
          label={t("owner.lastDay")}
          error={errors.to}
          value={lastDay}
          onChange={({ currentTarget: { value } }) => {
            setLastDay(value);
            edit({ to: value ? addDays(value, 1) : undefined });
          }}
        />
        <Select
          label={t("rule.position")}
          data={Array.from({ length: places }, (_, place) => String(place + 1))}
          value={String(draft.position)}
          onChange={(position) => edit({ position: Number(position) })}
        />
      </SimpleGrid>
      {isComplete(tried) ? (
        <RulePreview trial={{ ...tried, id: rule?.id }} />
      ) : (
        <Notice tone="neutral" title={t("rule.preview")}>
          {t("rule.incomplete")}
        </Notice>
      )}
    </FormDialog>
  );
}

/** Moves a rule to a position or, with none, deletes it. */
export function ConfirmRuleDialog(props: { rule: Rule; position?: number; onClose: () => void }) {
  const { rule, position, onClose } = props;
  const { t } = useTranslation();
  const { id, subject } = rule;
  const moved = { ...draftOf(rule), position };
  const change = useChange(
    () =>
      position
        ? saveRule(id, moved)
        : unwrap(api.DELETE("/owner-rules/{id}", { params: { path: { id } } })),
    onClose,
  );
  const title = position ? t("rule.moveTo", { position }) : t("rule.delete");
  return (
    <FormDialog
      wide
      title={title}
      submitLabel={title}
      danger={!position}
      change={change}
      onClose={onClose}
    >
      <div>
        <ConditionList conditions={rule} />
      </div>
      <RulePreview trial={position ? { ...moved, id } : { id, subject, delete: true }} />
      {!position && <Text c="dimmed">{t("rule.deleteAdvice")}</Text>}
    </FormDialog>
  );
}
