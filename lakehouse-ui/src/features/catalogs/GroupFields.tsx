import { Group, Radio } from "@mantine/core";
import { useTranslation } from "react-i18next";
import classes from "./CatalogForm.module.css";
import { modeOf } from "./connection";
import type { Field, FieldGroup } from "./groups";
import { type EditorProps, PropertyInput } from "./PropertyInput";

export function GroupFields({ group, ...editor }: EditorProps & { group: FieldGroup }) {
  const { t } = useTranslation();
  const { draft, onChange } = editor;
  const { choice } = group;
  const mode = modeOf(group, draft);
  const gridOf = (fields: Field[] = []) =>
    fields.some(({ text }) => text) && (
      <div className={classes.grid}>
        {fields.map((field) => (
          <PropertyInput key={field.key} field={field} {...editor} />
        ))}
      </div>
    );
  return (
    <>
      {gridOf(group.fields)}
      {choice && (
        <Radio.Group
          label={t(`catalog.choices.${choice.label}`)}
          value={mode?.name}
          onChange={(chosen) => onChange({ modes: { ...draft.modes, [group.name]: chosen } })}
        >
          <Group gap="6px 20px" mt={4}>
            {choice.modes.map(({ name }) => (
              <Radio
                key={name}
                className={classes.option}
                size="xs"
                value={name}
                label={t(`catalog.modes.${name}`)}
              />
            ))}
          </Group>
        </Radio.Group>
      )}
      {gridOf(mode?.fields)}
      {gridOf(group.after)}
    </>
  );
}
