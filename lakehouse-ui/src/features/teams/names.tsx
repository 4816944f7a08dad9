import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { TableLink } from "@/components/Links";
import { Tag } from "@/components/Tag";
import { addDays } from "@/format/days";
import { useFormat } from "@/format/format";
import { type Conditions, noOwner, type OwnedRef, type OwnerRef, type Subject } from "./queries";

export function useOwnerName() {
  const { t } = useTranslation();
  return (team: OwnerRef) => (team.id === noOwner ? t("group.unowned") : team.name);
}

/** Leads to a team's page, or for no owner to the work list. */
export function TeamLink(props: { team?: OwnerRef; month?: string; strong?: boolean }) {
  const { team, month, strong } = props;
  const { t } = useTranslation();
  if (!team || team.id === noOwner) {
    return (
      <Link to="/teams" search={{ tab: "unowned", month }} className="dimmed">
        {t("group.unowned")}
      </Link>
    );
  }
  return (
    <Link
      to="/teams/$teamId"
      params={{ teamId: team.id }}
      search={{ month }}
      className={strong ? "strong" : undefined}
      title={team.name}
    >
      {team.name}
    </Link>
  );
}

export function OwnedLink({ subject, owned }: { subject: Subject; owned: OwnedRef }) {
  const { t } = useTranslation();
  if (subject === "writer") {
    return (
      <Link to="/writers/$writerId" params={{ writerId: owned.id }} className="strong">
        {owned.name}
      </Link>
    );
  }
  return (
    <>
      <TableLink table={owned} />{" "}
      {owned.state !== "active" && <Tag>{t(`table.state.${owned.state}`)}</Tag>}
    </>
  );
}

/** Days with either end open. `to` is exclusive. */
export function Days({ from, to }: { from?: string; to?: string }) {
  const { t } = useTranslation();
  const format = useFormat();
  if (from && to) return format.range({ from, to });
  if (from) return t("owner.days.from", { day: format.day(from) });
  if (to) return t("owner.days.until", { day: format.day(addDays(to, -1)) });
  return <span className="dimmed">{t("owner.days.always")}</span>;
}

export function ConditionList({ conditions }: { conditions: Conditions }) {
  const { t } = useTranslation();
  const { property, value } = conditions;
  const shown = { ...conditions, property: value ? `${property} = ${value}` : property };
  return (["catalog", "namespace", "name", "property", "writer"] as const)
    .filter((field) => shown[field])
    .map((field, place) => (
      <span key={field}>
        {place > 0 && <span className="dimmed"> · </span>}
        <span className="dimmed">{t(`rule.fields.${field}`)}</span> <code>{shown[field]}</code>
      </span>
    ));
}
