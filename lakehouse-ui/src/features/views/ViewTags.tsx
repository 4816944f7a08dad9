import { useTranslation } from "react-i18next";
import type { View } from "@/api/types";
import { Tag } from "@/components/Tag";

export function ViewTags({ view: { state, problem, versions } }: { view: View }) {
  const { t } = useTranslation();
  return (
    <>
      {state !== "active" && (
        <Tag why={t(`views.stateWhy.${state}`)}>{t(`table.state.${state}`)}</Tag>
      )}
      {problem && (
        <Tag tone="danger" why={problem}>
          {versions > 0 ? t("quality.name.stale") : t("quality.name.unreadable")}
        </Tag>
      )}
    </>
  );
}

export function useFormatName() {
  const { t } = useTranslation();
  return ({ format }: View) =>
    format === "iceberg"
      ? t("views.iceberg")
      : t("views.native", { engine: format.charAt(0).toUpperCase() + format.slice(1) });
}
