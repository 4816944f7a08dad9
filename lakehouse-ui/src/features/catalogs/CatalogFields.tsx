import { Autocomplete, Radio, Text, Textarea, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { oneOf } from "@/app/searchParams";
import { SecretInput } from "@/components/SecretInput";
import { TimeZoneInput } from "@/components/TimeZoneInput";
import classes from "./CatalogForm.module.css";
import { catalogTypes, type Draft, type Field, mask, storageFields, typeFields } from "./draft";
import { PairsInput } from "./PairsInput";

const schedules = {
  "*/5 * * * *": "every5",
  "*/15 * * * *": "every15",
  "0 * * * *": "hourly",
  "0 2 * * *": "nightly",
} as const;

interface CatalogFieldsProps {
  draft: Draft;
  /** By the body's field, such as `schedule` or `properties.uri`. */
  errors: Record<string, string | undefined>;
  editing: boolean;
  disabled: boolean;
  onChange: (changes: Partial<Draft>) => void;
}

export function CatalogFields({ draft, errors, editing, disabled, onChange }: CatalogFieldsProps) {
  const { t } = useTranslation();
  const inputOf = (field: Field) => (
    <PropertyInput
      key={`${draft.type} ${field.key}`}
      field={field}
      value={draft.fields[field.key] ?? ""}
      error={errors[`properties.${field.key}`]}
      onChange={(value) => onChange({ fields: { ...draft.fields, [field.key]: value } })}
    />
  );
  const hasError = (...names: string[]) => names.some((name) => errors[name]);

  return (
    <fieldset className={classes.fields} disabled={disabled}>
      <div className={classes.section}>
        <TextInput
          label={t("column.name")}
          description={t("catalog.nameHelp")}
          placeholder="prod"
          required
          disabled={editing}
          spellCheck={false}
          error={errors.name}
          value={draft.name}
          onChange={(event) => onChange({ name: event.currentTarget.value })}
        />
        <Radio.Group
          label={t("column.type")}
          error={errors.type}
          value={draft.type}
          onChange={(type) => onChange({ type: oneOf(type, catalogTypes) })}
        >
          <div className={classes.types}>
            {catalogTypes.map((type) => (
              <Radio.Card key={type} value={type} className={classes.type}>
                <span className="strong">{t(`catalog.types.${type}.name`)}</span>{" "}
                <Text span size="xs" c="dimmed">
                  {t(`catalog.types.${type}.about`)}
                </Text>
              </Radio.Card>
            ))}
          </div>
        </Radio.Group>
        <div className={classes.grid}>{typeFields[draft.type].map(inputOf)}</div>
        <div className={classes.grid}>
          <Autocomplete
            label={t("catalog.schedule")}
            description={t("catalog.scheduleHelp")}
            placeholder={t("catalog.onRequest")}
            spellCheck={false}
            data={Object.keys(schedules)}
            renderOption={({ option: { value } }) => (
              <span>
                <code>{value}</code>{" "}
                <span className="dimmed">
                  {t(`catalog.schedules.${schedules[value as keyof typeof schedules]}`)}
                </span>
              </span>
            )}
            filter={({ options }) =>
              draft.schedule === "" || draft.schedule in schedules ? options : []
            }
            error={errors.schedule}
            value={draft.schedule}
            onChange={(schedule) => onChange({ schedule })}
          />
          <TimeZoneInput
            label={t("catalog.timeZone")}
            description={t("catalog.timeZoneHelp")}
            error={errors.time_zone}
            value={draft.timeZone}
            onChange={(timeZone) => onChange({ timeZone })}
          />
        </div>
      </div>
      <More
        name="storage"
        filled={storageFields.some(({ key }) => draft.fields[key])}
        faulty={hasError(...storageFields.map(({ key }) => `properties.${key}`))}
      >
        <div className={classes.grid}>{storageFields.map(inputOf)}</div>
      </More>
      <More
        name="patterns"
        filled={Boolean(draft.include || draft.exclude)}
        faulty={hasError("include", "exclude")}
      >
        <div className={classes.grid}>
          {(["include", "exclude"] as const).map((name) => (
            <Textarea
              key={name}
              label={t(`catalog.${name}`)}
              description={t(`catalog.${name}Help`)}
              placeholder={name === "include" ? "sales.*" : "*.tmp_*"}
              rows={3}
              resize="vertical"
              spellCheck={false}
              error={errors[name]}
              value={draft[name]}
              onChange={(event) => onChange({ [name]: event.currentTarget.value })}
            />
          ))}
        </div>
      </More>
      <More
        name="advanced"
        filled={draft.extra.length + draft.pathMap.length > 0}
        faulty={hasError(
          "properties",
          "path_map",
          ...draft.extra.map(({ key }) => `properties.${key.trim()}`),
        )}
      >
        <PairsInput
          name="extra"
          pairs={draft.extra}
          error={errors.properties}
          errorOf={(key) => errors[`properties.${key}`]}
          onChange={(extra) => onChange({ extra })}
        />
        <PairsInput
          name="pathMap"
          pairs={draft.pathMap}
          error={errors.path_map}
          onChange={(pathMap) => onChange({ pathMap })}
        />
      </More>
    </fieldset>
  );
}

interface MoreProps {
  name: "storage" | "patterns" | "advanced";
  filled: boolean;
  faulty: boolean;
  children: ReactNode;
}

/** A section that most catalogs leave empty. It starts open when it holds something, and opens on an error. */
function More({ name, filled, faulty, children }: MoreProps) {
  const { t } = useTranslation();
  const [open, setOpen] = useState(filled);
  if (faulty && !open) setOpen(true);
  return (
    <details
      className={classes.more}
      open={open}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <span className="strong">{t(`catalog.sections.${name}.title`)}</span>{" "}
        <Text span size="xs" c="dimmed" ml={6}>
          {t(`catalog.sections.${name}.about`)}
        </Text>
      </summary>
      <div className={classes.section}>{children}</div>
    </details>
  );
}

interface PropertyInputProps {
  field: Field;
  value: string;
  error?: string;
  onChange: (value: string) => void;
}

function PropertyInput({ field, value, error, onChange }: PropertyInputProps) {
  const { t } = useTranslation();
  const props = {
    label: t(`catalog.fields.${field.text}.label`),
    // The server's errors, like the docs and the config file, go by the property's own name.
    description: (
      <>
        <code>{field.key}</code>
        {" · "}
        {value === mask ? t("catalog.secretSaved") : t(`catalog.fields.${field.text}.help`)}
      </>
    ),
    placeholder: field.example,
    required: field.required,
    spellCheck: false,
    error,
    value,
    onChange: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  if (field.kind === "lines") return <Textarea {...props} rows={3} resize="vertical" />;
  // Typing must replace the mask, not be added to it.
  const onFocus = ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
    value === mask && currentTarget.select();
  return field.kind === "secret" ? (
    <SecretInput {...props} onFocus={onFocus} />
  ) : (
    <TextInput {...props} onFocus={onFocus} />
  );
}
