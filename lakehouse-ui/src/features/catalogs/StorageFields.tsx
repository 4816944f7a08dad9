import { Chip, Group, Input } from "@mantine/core";
import { useId } from "react";
import { useTranslation } from "react-i18next";
import classes from "./CatalogForm.module.css";
import { storeGroups } from "./connection";
import { GroupFields } from "./GroupFields";
import { stores } from "./groups";
import type { EditorProps } from "./PropertyInput";

export function StorageFields(editor: EditorProps) {
  const { t } = useTranslation();
  const { draft, onChange } = editor;
  const labelId = useId();
  const optional = draft.type === "glue" || draft.type === "rest" ? draft.type : "other";
  return (
    <div className={classes.section} data-divided>
      <fieldset className={classes.fields} aria-labelledby={labelId}>
        <Input.Label labelElement="div" id={labelId}>
          {t("catalog.storage.label")}
        </Input.Label>
        <Input.Description>{t(`catalog.storage.help.${optional}`)}</Input.Description>
        <Chip.Group
          multiple
          value={draft.stores}
          onChange={(chosen) =>
            onChange({ stores: stores.filter((store) => chosen.includes(store)) })
          }
        >
          <Group gap={6} mt={6}>
            {stores.map((store) => (
              <Chip key={store} value={store} size="xs" radius={6} variant="outline">
                {t(`catalog.stores.${store}`)}
              </Chip>
            ))}
          </Group>
        </Chip.Group>
      </fieldset>
      {draft.stores.map((store) => (
        <fieldset key={store} className={classes.store}>
          <legend>{t(`catalog.stores.${store}`)}</legend>
          {storeGroups(store, draft.type).map((group) => (
            <GroupFields key={group.name} group={group} {...editor} />
          ))}
        </fieldset>
      ))}
    </div>
  );
}
