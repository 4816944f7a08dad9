import { GitBranch, TagIcon } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Commit, Ref } from "@/api/types";
import { Tag } from "@/components/Tag";
import { useFormat } from "@/format/format";

export function RefTag({ name, type }: Pick<Ref, "name" | "type">) {
  return (
    <Tag tone="accent" icon={type === "tag" ? TagIcon : GitBranch}>
      {name}
    </Tag>
  );
}

export function CommitTags({ commit, refs }: { commit: Commit; refs: Ref[] }) {
  const { t } = useTranslation();
  const format = useFormat();
  const expiry =
    commit.expired_at && t("commit.expiredAt", { time: format.minute(commit.expired_at) });
  return (
    <>
      {commit.current && <Tag tone="good">{t("commit.current")}</Tag>}
      {commit.refs.map((name) => (
        <RefTag
          key={name}
          name={name}
          type={refs.find((ref) => ref.name === name)?.type ?? "branch"}
        />
      ))}
      {commit.expired && (
        <Tag why={[expiry, t("commit.expiredWhy")].filter(Boolean).join(" ")}>
          {t("commit.expired")}
        </Tag>
      )}
      {commit.problem && (
        <Tag tone="danger" why={commit.problem}>
          {t("quality.name.unreadable")}
        </Tag>
      )}
      {commit.implausible_time && (
        <Tag tone="warning" why={t("commit.implausibleWhy")}>
          {t("commit.implausible")}
        </Tag>
      )}
    </>
  );
}
