import { Checkbox, Select, Textarea, TextInput } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { SecretInput } from "@/components/SecretInput";
import classes from "./CatalogForm.module.css";
import { nameOf, storesInPaths } from "./connection";
import { type Draft, mask } from "./draft";
import type { Field } from "./groups";

export interface EditorProps {
  draft: Draft;
  /** By the body's field, such as `schedule` or `properties.uri`. */
  errors: Record<string, string | undefined>;
  onChange: (changes: Partial<Draft>) => void;
}

/** Typing a path on another store brings up that store's fields, once. */
function withValue(draft: Draft, key: string, value: string): Partial<Draft> {
  const fields = { ...draft.fields, [key]: value };
  const before = [...storesInPaths(draft.fields), ...draft.stores];
  const added = storesInPaths(fields).filter((store) => !before.includes(store));
  return { fields, stores: [...draft.stores, ...added] };
}

export function PropertyInput({ field, draft, errors, onChange }: EditorProps & { field: Field }) {
  const { t } = useTranslation();
  if (!field.text) return null;
  const name = nameOf(field, draft);
  const value = draft.fields[field.key] ?? "";
  const set = (typed: string) => onChange(withValue(draft, field.key, typed));
  const labelled = {
    label: t(`catalog.fields.${field.text}.label`),
    // The server's errors, like the docs and the config file, go by the property's own name.
    description: (
      <>
        <code>{name}</code>
        {" · "}
        {value === mask ? t("catalog.secretSaved") : t(`catalog.fields.${field.text}.help`)}
      </>
    ),
    error: errors[`properties.${name}`],
  };
  if (field.on) {
    const { on } = field;
    return (
      <Checkbox
        {...labelled}
        size="xs"
        className={`${classes.wide} ${classes.option}`}
        styles={{ description: { paddingInlineStart: 6, fontSize: 11 } }}
        checked={value === on}
        onChange={(event) => set(event.currentTarget.checked ? on : "")}
      />
    );
  }
  if (field.kind === "addressing") {
    const data = [
      { value: "", label: t("catalog.addressing.automatic") },
      { value: "true", label: t("catalog.addressing.path") },
      { value: "false", label: t("catalog.addressing.virtual") },
    ];
    return (
      <Select {...labelled} data={data} value={value} onChange={(chosen) => set(chosen ?? "")} />
    );
  }
  const props = {
    ...labelled,
    className: field.wide ? classes.wide : undefined,
    placeholder: field.example,
    required: field.required,
    spellCheck: false,
    value,
    onChange: (event: { currentTarget: { value: string } }) => set(event.currentTarget.value),
    // Typing must replace the mask, not be added to it.
    onFocus: (event: { currentTarget: { select: () => void } }) =>
      value === mask && event.currentTarget.select(),
  };
  if (field.kind === "lines") {
    return <Textarea {...props} autoComplete="off" rows={3} resize="vertical" />;
  }
  return field.kind === "secret" ? <SecretInput {...props} /> : <TextInput {...props} />;
}
