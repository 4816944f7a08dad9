import { useQuery } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { FilterChip } from "@/components/Filters";
import { useWriterName } from "@/components/Links";
import { writerQuery } from "./queries";

export function WriterChip({ id, onRemove }: { id: number; onRemove: () => void }) {
  const { t } = useTranslation();
  const nameOf = useWriterName();
  const { data: writer } = useQuery(writerQuery(id));
  return (
    <FilterChip
      label={t("dimension.writer")}
      value={writer ? nameOf(writer) : `#${id}`}
      onRemove={onRemove}
    />
  );
}
