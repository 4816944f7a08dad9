import { Stack, Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import type { ImportedCatalog, SparkImport } from "@/api/types";
import { Notice } from "@/components/Notice";

export interface Imported {
  catalog: ImportedCatalog;
  skipped: SparkImport["skipped"];
}

export function Skipped({ skipped }: Pick<Imported, "skipped">) {
  const { t } = useTranslation();
  return skipped.map(({ name, reason, kind }) => (
    <Text key={name} c="dimmed" className="wrap">
      {t(`catalog.paste.skipped.${reason}`, { name })} {kind && <code>{kind}</code>}
    </Text>
  ));
}

/** `blanks` are those that have not been filled in since. */
export function ImportReport({
  catalog,
  skipped,
  blanks,
}: Imported & Pick<ImportedCatalog, "blanks">) {
  const { t } = useTranslation();
  const { name, left_out, tidied } = catalog;
  const reasons = [...new Set(left_out.map(({ reason }) => reason))];
  return (
    <Notice
      tone={blanks.length > 0 ? "warning" : "good"}
      title={t("catalog.paste.filled", { name })}
    >
      {blanks.length > 0 && (
        <Text>
          {t("catalog.paste.blanks")}{" "}
          <code>{blanks.map(({ property }) => property).join(", ")}</code>
        </Text>
      )}
      {tidied.length > 0 && (
        <Text>
          {t("catalog.paste.tidied")} <code>{tidied.join(", ")}</code>
        </Text>
      )}
      <Skipped skipped={skipped} />
      {left_out.length > 0 && (
        <details>
          <summary style={{ cursor: "pointer" }}>
            {t("catalog.paste.leftOut", { count: left_out.length })}
          </summary>
          <Stack gap={6} mt={4} ml={14}>
            {reasons.map((reason) => (
              <div key={reason}>
                {t(`catalog.paste.reasons.${reason}`)}
                {left_out
                  .filter((setting) => setting.reason === reason)
                  .map(({ key }) => (
                    <div key={key} className="dimmed">
                      <code>{key}</code>
                    </div>
                  ))}
              </div>
            ))}
          </Stack>
        </details>
      )}
    </Notice>
  );
}
