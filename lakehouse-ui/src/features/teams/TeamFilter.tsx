import { useQuery } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { ChoiceFilter, FilterChip } from "@/components/Filters";
import { noOwner, teamsQuery, unknownWriter } from "./queries";

interface TeamFilterProps {
  dimension: "team" | "writer_team";
  value: number | undefined;
  onChange: (team: number | undefined) => void;
}

/** Absent until there are teams. */
export function TeamFilter({ dimension, value, onChange }: TeamFilterProps) {
  const { t } = useTranslation();
  const teams = useQuery(teamsQuery).data ?? [];
  const label = t(`dimension.${dimension}`);
  const options = [
    ...teams,
    { id: noOwner, name: t("group.unowned") },
    ...(dimension === "writer_team" ? [{ id: unknownWriter, name: t("group.unknown") }] : []),
  ];
  if (value !== undefined) {
    const name = options.find(({ id }) => id === value)?.name ?? `#${value}`;
    return <FilterChip label={label} value={name} onRemove={() => onChange(undefined)} />;
  }
  if (teams.length === 0) return null;
  return (
    <ChoiceFilter
      label={label}
      any={t(`teams.any.${dimension}`)}
      width={dimension === "team" ? 112 : 146}
      options={options.map(({ id, name }) => ({ value: String(id), label: name }))}
      value={undefined}
      onChange={(id) => onChange(id === undefined ? undefined : Number(id))}
    />
  );
}
