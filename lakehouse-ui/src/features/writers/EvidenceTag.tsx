import { useTranslation } from "react-i18next";
import type { Commit, WriterRef } from "@/api/types";
import { Tag } from "@/components/Tag";

export function EvidenceTag({ evidence }: Pick<WriterRef | Commit, "evidence">) {
  const { t } = useTranslation();
  return (
    <Tag
      tone={evidence === "none" ? "warning" : "neutral"}
      why={t(`writer.evidenceWhy.${evidence}`)}
    >
      {t(`writer.evidence.${evidence}`)}
    </Tag>
  );
}
